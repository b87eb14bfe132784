"""All commands that measure solvers make and record their runs through a recorder."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from corras_cli.parallel import Workers, cores
from corras_cli.parallel.pools import Pool, completed
from corras_cli.portfolio.collecting.instance_cache import close
from corras_cli.portfolio.collecting.jobs import Job, measure
from corras_cli.portfolio.journal import Journal, Record
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers.solver import Solver


@dataclass
class Recorder:
    journal: Journal
    records: dict[str, Record]
    workers: Workers
    runner: Runner
    _stack: ExitStack
    deadline: float = math.inf
    """No run goes on past this moment of `time.monotonic`."""
    memory_for_settings: float | None = None
    """A solver that has settings gets so many MiB, if the runner has no limit."""
    made: int = 0
    solver_seconds: float = 0
    broken: dict[str, str] = field(default_factory=dict)
    """This maps each instance that was found to be broken to what is wrong with it."""

    @cached_property
    def pool(self) -> Pool:
        return self._stack.enter_context(self.workers.pool(at_end=partial(close, self.runner)))

    @property
    def at_a_time(self) -> int:
        return self.workers.jobs or self.pool.size

    def add(self, records: list[Record]) -> None:
        self.journal.add(records)
        self.records |= {record.key: record for record in records}

    def make(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """Run the jobs as workers become free, and yield each once its run is recorded."""
        started: list[Job] = []

        def tasks() -> Iterator[Callable[[], Record | Exception | None]]:
            for job in (job for job in jobs if job.instance not in self.broken):
                if (left := self.deadline - time.monotonic()) <= 0:
                    return
                started.append(job)
                limited = replace(job, time_left=left)
                has_settings = isinstance(job.tool.program, Solver) and job.tool.program.settings
                memory = self.memory_for_settings if has_settings else None
                yield partial(measure, self.runner, self.journal, limited, memory)

        for number, result in completed(self.pool, tasks()):
            if isinstance(result, Record):
                self.records[result.key] = result
                self.made += 1
                self.solver_seconds += result.wall
                yield started[number]
            elif result:
                self.broken[started[number].instance] = str(result)

    def stop(self) -> None:
        """End all runs, and take in those that were recorded but not yet reported."""
        self._stack.close()
        self.records |= self.journal.read()


@contextmanager
def recording(output: Path, memory: float | None, workers: Workers) -> Iterator[Recorder]:
    if not workers.scheduler:
        # Runs that share a machine slow each other down, so half of its cores are left idle.
        workers = replace(workers, jobs=workers.jobs or max(1, cores() // 2))
    journal = Journal(output.absolute())
    with journal.opened(), ExitStack() as stack:
        stack.callback(close, runner := Runner(memory))
        yield Recorder(journal, journal.read(), workers, runner, stack)
