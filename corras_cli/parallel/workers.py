"""Where a command's jobs run, and who hears of their progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from corras_cli.parallel.machine import cores, in_processes
from corras_cli.parallel.pools import Pool, completed, threads

Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""This is told how many jobs are done, and of how many."""


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """None for all cores."""
    scheduler: str | None = None
    """A Dask scheduler's address, or its scheduler file."""
    progress: Progress | None = None

    def alone_if(self, small: bool) -> "Workers":
        """Keep a small job in this process, since starting others would take longer."""
        return replace(self, jobs=1) if small else self

    def report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)

    def map(
        self, function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]]
    ) -> list[Result]:
        """Return the results in the order of the tasks."""
        results = dict(self.run(function, tasks))
        return [results[number] for number in range(len(tasks))]

    def pool(self, at_end: Callable[[], None] | None = None) -> AbstractContextManager[Pool]:
        """Open the cluster, or else threads, which suit tasks that wait for other programs.

        However the work ends, each of a cluster's workers is asked to call `at_end`.
        """
        if not self.scheduler:
            return threads(self.jobs or cores())
        from corras_cli.parallel.cluster import connect

        return connect(self.scheduler, self.jobs, at_end)

    def run(
        self, function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]]
    ) -> Iterator[tuple[int, Result]]:
        """Yield each task's number and result as it ends."""
        self.report(0, len(tasks))
        if not tasks:
            return
        calls = [partial(function, *task) for task in tasks]
        with ExitStack() as stack:
            if self.scheduler:
                results = completed(stack.enter_context(self.pool()), calls)
            else:
                jobs = min(self.jobs or cores(), len(calls))
                results = stack.enter_context(closing(in_processes(calls, jobs)))
            for done, result in enumerate(results, 1):
                self.report(done, len(tasks))
                yield result
