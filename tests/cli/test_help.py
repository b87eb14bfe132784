import os
import re

import pytest
import typer
from samples import execute

from corras_cli.cli.main import COMMANDS, GROUPS, build


@pytest.mark.parametrize("path", ["", *GROUPS, *COMMANDS])
def test_help_names_every_option_and_no_python_type(corras, path):
    out = corras(*path.split(), "--help").out
    assert out.startswith(f"Usage: corras {path}".strip())
    assert not re.search(r"<(bool|str|int|float|path|list)|\{[A-Z]|```", out)
    command = typer.main.get_command(build(path.split()))
    for word in path.split():
        command = command.commands[word]
    flags = {name for own in command.params for name in own.opts if name.startswith("-")}
    assert flags <= set(re.findall(r"--?[\w-]+", out))


def test_the_networks_options_come_last_and_take_little_room(corras):
    _, network = corras("fit", "--help").out.split("The paper's network")
    assert network.count("=") == 7
    assert len(network.splitlines()) <= 4


def test_the_first_help_shows_the_way_in(corras):
    steps = re.findall(r"^  corras (\w+)", corras("--help").out, re.MULTILINE)
    assert steps[:5] == ["init", "collect", "evaluate", "fit", "run"]


def test_help_is_the_same_in_every_run():
    for seed in "12":
        assert "--help, -h" in execute("--help", env=os.environ | {"PYTHONHASHSEED": seed}).out
