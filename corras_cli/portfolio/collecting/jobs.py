"""A job is one run for the journal. This module is what a worker does with it."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from corras_cli.portfolio.collecting.identity import key_of, watching
from corras_cli.portfolio.collecting.instance_cache import cached_instance
from corras_cli.portfolio.feature_source import FeatureSource
from corras_cli.portfolio.journal import Journal, Record
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers.commands import Command
from corras_cli.portfolio.solvers.instances import BrokenInstanceError
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.portfolio.solvers.solver import Run, Solver
from corras_cli.portfolio.solvers.trial import Trial

FEATURES = "features"
LEAST_CHECK_SECONDS = 10
"""A short cutoff says nothing of how long a check takes."""
MOST_TRIES = 3
"""If a run is suspended again and again, the last try is kept."""


class OutOfTimeError(Exception):
    """The budget is spent."""


@dataclass(frozen=True, eq=False)
class Tool:
    """A tool is a solver, or the source of the features."""

    name: str
    program: Solver | FeatureSource
    seconds: float
    check: Command | None = None
    verify: bool = True

    @cached_property
    def check_key(self) -> str | None:
        return key_of(self.check.words, sorted(self.check.env.items())) if self.check else None

    def gave_result(self, run: Run) -> bool:
        return isinstance(self.program, Solver) and self.program.gave_result(run)


@dataclass(frozen=True, eq=False)
class Job:
    tool: Tool
    instance: str
    paths: tuple[Path, ...]
    """This is empty if the instance's files are no longer there."""
    seed: int
    key: str
    """The key changes with all that decides the result, but for files that the command names."""
    limit: float = math.inf
    """The run is stopped after this long, although the tool is told of the whole cutoff."""
    time_left: float = math.inf
    """The run and its check together must not take longer."""

    @property
    def label(self) -> str:
        return f"{self.tool.name} on {self.instance}"

    @property
    def stopped_key(self) -> str:
        """A run that was stopped before the cutoff is no timeout, so it has a key of its own."""
        return f"{self.key} stopped"


def _run(runner: Runner, job: Job, memory: float | None) -> Run:
    tool, limit = job.tool, Limit(min(job.tool.seconds, job.limit, job.time_left), memory=memory)
    with cached_instance(runner, job.paths) as instance:
        if isinstance(tool.program, FeatureSource):
            return tool.program.run(runner, instance, limit)
        trial = Trial(
            runner,
            tool.program,
            instance,
            Files.within(instance.scratch),
            job.seed,
            tool.check,
            check_deadline=time.perf_counter() + job.time_left,
            check_seconds=max(tool.seconds, LEAST_CHECK_SECONDS),
            verify=tool.verify,
            cutoff=tool.seconds,
        )
        try:
            run = trial.run(limit)
        finally:
            trial.files.discard()
        if trial.lacks_check(run) and time.perf_counter() > trial.check_deadline:
            raise OutOfTimeError
        return run


def measure(
    runner: Runner, journal: Journal, job: Job, memory: float | None
) -> Record | BrokenInstanceError | None:
    """Make and record the job's run. Return None if the time was up before its check ended."""
    tool = job.tool
    own = [tool.program.command] if tool.program.command else []
    with watching(own) as files, watching([tool.check] if tool.check else []) as check_files:
        for _ in range(MOST_TRIES):
            try:
                run = _run(runner, job, memory)
            except BrokenInstanceError as error:
                return error
            except OutOfTimeError:
                return None
            if not run.suspended:
                break
    was_cut_short = run.stopped == "timeout" and min(job.limit, job.time_left) < tool.seconds
    record = Record(
        **vars(replace(run, examined=True)),
        key=job.stopped_key if was_cut_short else job.key,
        label=job.label,
        ended=time.time(),
        files=check_files | files if tool.gave_result(run) else files,
        check=tool.check_key,
    )
    # The worker records the run itself, so that no queue stands between a run and its record.
    journal.add([record])
    return record
