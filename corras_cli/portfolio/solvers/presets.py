"""A preset describes a solver that corras knows. `presets.toml` says what each field means."""

import re
import shlex
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from corras_cli.portfolio.solvers.answers import CONVENTIONAL

OPTIONS = "{options}"
"""Each instance's own options replace this word of a preset's command."""
_VERSION = re.compile(r"[-_](v?\d|sc\d|Linux|macOS).*")


@dataclass(frozen=True)
class Preset:
    name: str
    programs: Sequence[str]
    kinds: Sequence[str]
    arguments: str
    success: Sequence[int]
    tolerated: Sequence[int] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    supports: Sequence[str] = ()
    suffixes: Sequence[str] = ()
    separators: str = ""
    threads: Sequence[str] = ()
    unbounded_by_relaxation: bool = False
    minimizes: bool = False
    lines: Mapping[str, str] = field(default_factory=CONVENTIONAL.copy)
    objective: str | None = None
    writes_log: bool = False
    install: Mapping[str, str] = field(default_factory=dict)

    def words(self, program: str | None, args: Sequence[str]) -> list[str]:
        words = shlex.split(self.arguments)
        place = words.index("{args}")
        program = program or next(filter(shutil.which, self.programs), self.programs[0])
        if self.threads and not any(word.startswith(self.threads[0]) for word in args):
            args = [*self.threads, *args]
        return [program, *words[:place], *args, *words[place + 1 :]]


@cache
def presets() -> Mapping[str, Preset]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Preset(name, **entry) for name, entry in entries.items()}


def preset_named(name: str) -> Preset | None:
    return next((p for p in presets().values() if name in (p.name, *p.programs)), None)


def preset_of(programs: Sequence[str]) -> Preset | None:
    """Return the first known solver among these, such as `z3` or `./z3-4.12`."""
    names = (_VERSION.sub("", Path(program).name) for program in programs)
    return next(filter(None, map(preset_named, names)), None)
