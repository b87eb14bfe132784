"""The scoreboard holds what a race's solvers have come to so far."""

import time
from dataclasses import dataclass, field

from corras_cli.judging import Judge
from corras_cli.portfolio.attempts import Attempt
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.scenario import Status


@dataclass
class Turn:
    """A turn is a solver's time on a core."""

    solver: str
    core: int
    limit: Limit
    told: float | None
    """An optimiser was given these seconds, and prints its best solution when they are over."""
    since: float = field(default_factory=time.perf_counter)
    ending: str = "stopped"
    seconds: float | None = None
    """This is None for a solver that was still running when the race ended."""

    @property
    def age(self) -> float:
        return time.perf_counter() - self.since


@dataclass(frozen=True, kw_only=True)
class Submission(Attempt):
    """A submission is an attempt together with what it printed and wrote."""

    files: Files

    @property
    def solved(self) -> bool:
        return self.status == Status.OK


@dataclass
class Scoreboard:
    judge: Judge
    results: list[Submission] = field(default_factory=list)
    """These runs gave an answer or a solution."""
    failures: list[Attempt] = field(default_factory=list)
    """These runs gave neither, and not for lack of time."""
    tried: dict[str, float] = field(default_factory=dict)
    """This is the longest that each solver has had without success."""
    dropped: set[str] = field(default_factory=set)
    """More time would not help these solvers."""
    partial: Submission | None = None
    """Of the runs that answered only some of a script's queries, this one answered most."""

    def add(self, new: Submission, seconds: float) -> Submission:
        """Note a run, and return it as it is judged beside those before it."""
        if new.solved or new.says:
            self.results.append(new)
            new = self.judge(self.results)[-1]
        else:
            most = self.partial.run.answered if self.partial else 0
            if new.run.answered > most and not new.reason:
                self.partial = new
            else:
                new.files.empty()
            if new.status != Status.TIMEOUT and not new.reason:
                self.failures.append(new)
        self.tried[new.solver] = max(self.tried.get(new.solver, 0), seconds)
        if new.status != Status.TIMEOUT:
            self.dropped.add(new.solver)
        return new

    def best_unproved(self) -> Submission | None:
        best = max if self.judge.maximizes(self.results) else min
        solutions = [own for own in self.judge(self.results) if own.objective is not None]
        return best(solutions, key=lambda own: own.objective or 0, default=self.partial)
