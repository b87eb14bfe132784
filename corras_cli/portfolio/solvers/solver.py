"""This module says how a solver is started, and what the end of its run means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from corras_cli.core.configuring.space import Space
from corras_cli.portfolio.parameters.settings import PARAMETERS, Parameters, read_settings, typed
from corras_cli.portfolio.processes.limits import Finished
from corras_cli.portfolio.solvers.answers import ERROR, TIMEOUT, UNKNOWN, AnswerReader
from corras_cli.portfolio.solvers.commands import Command
from corras_cli.portfolio.solvers.presets import Preset
from corras_cli.scenario import Status

UNREAD = "unread"
"""A run has this answer if it was stored in version 1 of the record, which has no answers."""
NOT_MADE = "not made"
"""A run has this answer if there was no time to make it."""
UNSUITED = "unsuited"
"""A run has this answer if the solver wasn't started, because it might misread the instance."""
CODES_WITH_AN_ANSWER = (0, 10, 20, 30)
"""These are success, and the competitions' codes for satisfiable, unsatisfiable and optimal."""


@dataclass(frozen=True)
class Run(Finished):
    """A run says how a process ended, and what it answered."""

    answer: str | None = None
    objective: float | None = None
    checked: bool | None = None
    """This says whether the YAML file's `check` passed the answer, if it ran and ended in time."""
    output: str = ""
    """This says why the run failed, often in its own last words. An extractor's has its table."""
    stated: str | None = None
    """This is the answer that the instance gives for itself."""
    maximize: bool | None = None
    """This is the objective's direction, where the instance gives one."""
    verified: bool | None = None
    """This says whether corras itself found the solution right or wrong, if it could tell."""
    answered: int = 0
    """So many of an SMT script's queries were answered."""
    examined: bool = False
    """The instance's constructs were compared with the preset's, which corras 0.2 didn't do."""

    @classmethod
    def not_made(cls, answer: str, output: str = "") -> "Run":
        return cls(code=0, wall=0.0, cpu=0.0, answer=answer, output=output)


@dataclass(frozen=True)
class Solver:
    command: Command
    reader: AnswerReader
    success: Sequence[int]
    tolerated: Sequence[int]
    """These exit codes are no crash if the solver printed an answer."""
    preset: Preset | None = None
    scores: bool = False
    """The solver is judged only by the number that it prints, even if it stops at its own limit."""
    entry: Mapping[str, Any] = field(default_factory=dict)
    """This is what the YAML file says of the solver."""
    args: tuple[str, ...] | None = None
    """The user added these words to a preset's command. A command of the user's own has None."""
    family: str = ""
    """Solvers that differ only in their settings have the same family, and so one vote."""
    settings_file: str = ""
    """A solver that takes its settings from a file gets one with this text."""

    @property
    def settings(self) -> dict[str, Any]:
        return {name: typed(value) for name, value in read_settings(self.entry).items()}

    def space(self) -> Space:
        """Return the solver's parameters. A user's command needs `{parameters}` for a preset's."""
        takes_presets = self.args is not None or PARAMETERS in str(self.entry.get("command"))
        preset = self.preset if takes_presets else None
        return Parameters.of(self.entry, preset, self.command.directory).space

    @property
    def uses_preset_objective(self) -> bool:
        """Tell whether the objective is read by the preset's pattern, and not by a user's."""
        return bool(self.preset and self.reader.objective == self.preset.objective)

    def status(self, run: Run) -> Status:
        """Judge the run by itself. Other runs may yet show that its answer is wrong."""
        if run.stopped:
            return Status[run.stopped.upper()]
        if self.scores and run.objective is not None and run.code in self.success:
            return Status.OK
        if run.answer == TIMEOUT:
            return Status.TIMEOUT
        if run.answer in (UNSUITED, NOT_MADE):
            return Status.NOT_APPLICABLE if run.answer == UNSUITED else Status.NOT_RUN
        if run.answer != UNKNOWN:
            if run.answer == ERROR or not self._exited_well(run):
                return Status.CRASH
            if run.answer or not (self.preset or self.reader.answer):
                return Status.OK
        if run.objective is not None:
            # It stopped with a solution but no proof, as it does at a limit of its own.
            return Status.TIMEOUT
        return Status.OTHER if run.answer or self.reader.answer else Status.CRASH

    def _exited_well(self, run: Run) -> bool:
        answered = run.answer not in (None, UNREAD)
        return run.code in self.success or (answered and run.code in self.tolerated)

    def gave_result(self, run: Run) -> bool:
        """Tell whether the run left anything for a check to look at."""
        return self.status(run) == Status.OK or run.objective is not None
