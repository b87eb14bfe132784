"""Feeding tasks to a pool, of threads or of a cluster's workers, as it has room for them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")
_PATIENCE_SECONDS = 1
"""After so long without a result, the pool is asked whether it is alive."""


@dataclass
class Pool:
    """Threads that run tasks. A cluster is a pool too, in which more can go wrong."""

    executor: Any
    size: int
    """This many tasks run at a time."""

    def submit(self, task: Callable[[], Any]) -> Any:
        return self.executor.submit(task)

    def result(self, future: Any) -> Any:
        return future.result()

    def require_alive(self) -> None:
        pass


@contextmanager
def threads(jobs: int) -> Iterator[Pool]:
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(jobs)
    try:
        yield Pool(executor, jobs)
    finally:
        # After an error the caller ends the tasks, which it can't while this waits for them.
        executor.shutdown(wait=False)


def completed(pool: Pool, tasks: Iterable[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
    """Yield each task's number and result as it ends. A task is drawn only when it can start."""
    waiting = enumerate(tasks)
    numbers: dict[Any, int] = {}
    ended: SimpleQueue[Any] = SimpleQueue()
    while True:
        for number, task in islice(waiting, max(0, pool.size - len(numbers))):
            future = pool.submit(task)
            numbers[future] = number
            future.add_done_callback(ended.put)
        if not numbers:
            return
        try:
            future = ended.get(timeout=_PATIENCE_SECONDS)
        except Empty:
            pool.require_alive()
        else:
            yield numbers.pop(future), pool.result(future)
