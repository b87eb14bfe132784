"""Find the installed solvers that suit some instances, try them, and write a first YAML file."""

import hashlib
import json
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corras_cli.errors import InputError, quoted
from corras_cli.features.kinds import KINDS, TEXT
from corras_cli.io.files.atomic import check_output, write_file
from corras_cli.io.files.limits import YAML_BYTES
from corras_cli.io.files.text import read_bytes
from corras_cli.judging import Judge
from corras_cli.portfolio.config import read_solver
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import Launch, Runner
from corras_cli.portfolio.solvers.instances import Instance
from corras_cli.portfolio.solvers.presets import Preset, presets
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.portfolio.solvers.solver import Solver
from corras_cli.portfolio.solvers.trial import Trial
from corras_cli.scenario import Status

TRIAL_SECONDS = 10
_SAMPLES = Path(__file__).with_name("solvers") / "samples.toml"
_INSTALLERS = {
    "apt": "On Debian or Ubuntu: sudo apt install",
    "conda": "With conda: conda install -c conda-forge",
}
_CHECKSUM_LINE = "# Written by `corras init`, which replaces it only while it is unedited ({}).\n"
_TEMPLATE = """
# The seconds of wall-clock time for each run. `corras collect` takes at most
# instances × solvers × cutoff, and can be stopped and started again.
cutoff: {cutoff:.12g}
# memory: 8000    # MiB for a run and all of its processes

# A preset knows the solver's command, its limit, its seed, and how it answers.
solvers:
{solvers}
  # Another configuration of a known solver:
  # tuned: {{preset: {example}, args: "..."}}
  # Any other program. It has solved an instance if a line of its output matches `answer`.
  # mine:
  #   command: "./mysolver {{instance}} --time {{cutoff}} --seed {{seed}}"
  #   answer: '^(sat|unsat|optimal)\\b'
  #   objective: 'Objective value:\\s+(\\S+)'

# Solutions of CNF, WCNF, MPS and LP are checked. A command of your own can judge answers too.
# check: "./verify {{instance}} {{stdout}}"    # a non-zero exit marks an answer wrong
features: auto    # the built-in ones; or none, or a command that prints a CSV header and a row
"""


@dataclass(frozen=True)
class Candidate:
    """A candidate is a known solver, or one of MiniZinc's backends."""

    name: str
    preset: Preset
    args: str = ""
    program: Path | None = None
    """This is None if the solver isn't installed."""
    problem: str = ""
    """This says what went wrong when the solver was tried."""

    @property
    def entry(self) -> dict[str, str]:
        return {"preset": self.preset.name} | ({"args": self.args} if self.args else {})

    @property
    def works(self) -> bool:
        return bool(self.program) and not self.problem

    @property
    def state(self) -> str:
        return "works" if self.works else self.problem or "not installed"


def _problem(solver: Solver, sample: Mapping[str, Any], runner: Runner) -> str:
    """Say what goes wrong when the solver is given a tiny instance, if anything does."""
    with runner.scratch() as scratch:
        path = scratch / sample["name"]
        write_file(path, sample["text"])
        trial = Trial(runner, solver, Instance(path, scratch), Files.within(scratch))
        try:
            run = trial.run(Limit(TRIAL_SECONDS))
        except InputError as error:
            return str(error)
    if (status := solver.status(run)) != Status.OK:
        last = "".join(f": {quoted(line)}" for line in run.output.splitlines()[-1:])
        return f"it didn't solve a tiny instance ({status.name.lower()}, {run.ending}){last}"
    is_off = "objective" in sample and Judge().differ(run.objective or 0, sample["objective"])
    is_wrong = is_off or run.answer != sample["answer"] or run.verified is False
    return "it got a tiny instance wrong" if is_wrong else ""


def _tried(candidate: Candidate, kind: str, runner: Runner) -> Candidate:
    solver = read_solver(candidate.entry, Path())
    if not (program := solver.command.program()):
        return candidate
    samples = tomllib.loads(_SAMPLES.read_text(encoding="utf-8"))
    problem = _problem(solver, samples.get(candidate.preset.name) or samples[kind], runner)
    return replace(candidate, program=program, problem=problem)


def _minizinc_backends(preset: Preset, runner: Runner) -> list[Candidate]:
    """Return the backends that MiniZinc lists, which may not all work, except graphical ones."""
    found: dict[str, Candidate] = {}
    with runner.scratch() as scratch, suppress(InputError, ValueError):
        files, launch = Files.within(scratch), Launch([*preset.programs, "--solvers-json"], scratch)
        files.capture(runner, launch, Limit(TRIAL_SECONDS))
        for backend in json.loads(files.stdout.read_bytes()):
            if re.fullmatch(r"[\w.-]+", backend["id"]) and not backend.get("isGUIApplication"):
                name = backend["id"].rpartition(".")[2].lower()
                found.setdefault(name, Candidate(name, preset, f"--solver {backend['id']}"))
    return list(found.values())


def candidates(kind: str, suffixes: Collection[str]) -> list[Candidate]:
    """Try each solver for this kind. The suffixes tell the language of instances that are text."""
    found = []
    with Runner() as runner:
        for preset in presets().values():
            if kind in preset.kinds and (kind != TEXT or set(suffixes) & set(preset.suffixes)):
                backends = _minizinc_backends(preset, runner) if preset.name == "minizinc" else []
                found += backends or [Candidate(preset.name, preset)]
        return [_tried(candidate, kind, runner) for candidate in found]


def install_hints(absent: Sequence[Candidate]) -> Iterator[str]:
    for manager, start in _INSTALLERS.items():
        if packages := [c.preset.install[manager] for c in absent if manager in c.preset.install]:
            yield " ".join([start, *dict.fromkeys(packages)])


def _with_checksum(body: str) -> str:
    """Put a checksum in the first line, by which `init` can tell that nobody edited the file."""
    return _CHECKSUM_LINE.format(hashlib.sha256(body.encode()).hexdigest()[:8]) + body


def check_replaceable(path: Path) -> None:
    check_output(path)
    text = read_bytes(path, YAML_BYTES).decode(errors="replace") if path.is_file() else ""
    if text and text != _with_checksum(text.partition("\n")[2]):
        raise InputError(
            f"{path} exists, and is not as `corras init` wrote it, so it was left as it is. "
            "Remove it, or name another file with --output."
        )


def yaml_text(kind: str, found: Sequence[Candidate], cutoff: float) -> str:
    def line(candidate: Candidate) -> str:
        args = f', args: "{candidate.args}"' if candidate.args else ""
        entry = f"{candidate.name}: {{preset: {candidate.preset.name}{args}}}"
        # What a broken solver printed must not break the file.
        why = re.sub(r"[^ -~]", "?", candidate.state)
        return f"  {entry}" if candidate.works else f"  # {entry}    # {why}"

    ordered = sorted(found, key=lambda candidate: not candidate.works)
    lines, example = "\n".join(map(line, ordered)), ordered[0].preset.name
    body = _TEMPLATE.format(cutoff=cutoff, solvers=lines, example=example)
    return _with_checksum(f"# Each instance is {KINDS[kind].title}.\n{body}")
