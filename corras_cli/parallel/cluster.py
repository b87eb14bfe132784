"""A Dask cluster as a pool, on which whatever goes wrong ends with its cause."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corras_cli import __version__
from corras_cli.errors import InputError
from corras_cli.parallel.pools import Pool

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 600
"""A batch system may take a while to start the first worker."""
ANSWER_SECONDS = 30
"""A scheduler that takes longer to count its workers is taken for dead."""
WORKERLESS_SECONDS = 30
"""Enough for a nanny to restart the last worker."""
POLL_SECONDS = 1
"""How often the workers are counted."""
_AGAIN = "and run this again. `collect` and `sweep --resume` keep what was finished."


def _on_worker() -> Callable[[str, bytes], tuple[str | None, Any]]:
    """Return the function that a worker runs. That gives the worker's fault, or the result.

    An inner function travels as its code, and the task as bytes. So the scheduler needs no corras,
    and a worker that has none can still say so.
    """

    def call(version: str, task: bytes) -> tuple[str | None, Any]:
        try:
            found = __import__("corras_cli").__version__
            if found != version:
                return f"has corras {found}, and this is {version}", None
            function = pickle.loads(task)
        except (ImportError, AttributeError) as error:
            return f"can't import corras ({error})", None
        return None, function()

    return call


def _accepted(worker: str, problem: str | None, result: Any) -> Any:
    if problem:
        raise InputError(
            f"{worker} {problem}. Install the same corras for every worker, and start them again."
        )
    return result


@dataclass
class Cluster(Pool):
    """The executor is a Dask client."""

    address: str
    jobs: int | None
    """If this is None, the size follows the number of the workers' threads."""
    lost: bool = False
    last_worker: float = field(default_factory=time.monotonic)

    def _lost(self) -> InputError:
        self.lost = True
        return InputError(
            f"The Dask scheduler at {self.address} has died, or no longer answers. Start it, "
            f"{_AGAIN}"
        )

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # A client that has lost its scheduler raises errors of many kinds.
            if self.executor.status != "running" or isinstance(error, OSError | CancelledError):
                raise self._lost() from None
            raise

    def await_workers(self) -> None:
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        if not self._count_threads():
            logging.getLogger("corras").warning("Waiting for a worker to join %s.", self.address)
        while not self._count_threads():
            if time.monotonic() > deadline:
                raise InputError(f"The cluster at {self.address} has no workers. Start some.")
            time.sleep(POLL_SECONDS)

    def everywhere(self, task: Callable[[], Any]) -> None:
        arguments = _on_worker(), __version__, pickle.dumps(task)
        with self._asking():
            replies = self.executor.run(
                *arguments, on_error="ignore", callback_timeout=ANSWER_SECONDS
            )
        for worker, reply in replies.items():
            _accepted(f"The Dask worker {worker}", *reply)

    def submit(self, task: Callable[[], Any]) -> Any:
        from distributed.protocol.pickle import dumps

        arguments = __version__, dumps(task)  # type: ignore[no-untyped-call]
        if time.monotonic() - self.last_worker > POLL_SECONDS:
            self.require_alive()
        with self._asking(), warnings.catch_warnings():
            # Data travels with its task on purpose: scattered, it would be lost with a worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.executor.submit(_on_worker(), *arguments, pure=False)

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        with self._asking():
            error = future.exception()
            reply = None if error else future.result()
        if isinstance(error, KilledWorker):
            raise InputError(
                "Dask gave up a task since the workers that ran it kept dying, "
                f"most likely for want of memory. Give the workers more, {_AGAIN}"
            )
        if reply is None:
            raise error
        return _accepted("A Dask worker", *reply)

    def _count_threads(self) -> int:
        client = self.executor
        if client.status != "running":
            raise self._lost()
        with self._asking():
            each = client.sync(client.scheduler.ncores, callback_timeout=ANSWER_SECONDS)
        if threads := int(sum(each.values())):
            self.last_worker = time.monotonic()
        self.size = self.jobs or max(1, threads)
        return threads

    def require_alive(self) -> None:
        if not self._count_threads() and time.monotonic() - self.last_worker > WORKERLESS_SECONDS:
            raise InputError(
                f"The cluster at {self.address} has lost all of its workers. Start some, {_AGAIN}"
            )


def _client(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. In the corras checkout, run: pip install '.[dask]'"
        ) from None
    place = "scheduler_file" if Path(scheduler).is_file() else "address"
    if place == "address" and ":" not in scheduler:
        raise InputError(f"--scheduler {scheduler} is neither a file nor an address, as host:8786.")
    # It would log a traceback for each loss that is worded here.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(timeout=CONNECT_SECONDS, set_as_default=False, **{place: scheduler})  # type: ignore[no-untyped-call]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check that it runs, or leave "
            "out --scheduler to use this machine."
        ) from None


@contextmanager
def connect(
    scheduler: str, jobs: int | None, at_end: Callable[[], None] | None
) -> Iterator[Cluster]:
    """`jobs` tasks run at a time; by default, as many as the workers have threads."""
    with _client(scheduler) as client:
        cluster = Cluster(client, 1, scheduler, jobs)
        cluster.await_workers()
        # Versions are checked before any work. A worker that joins later is checked by its tasks.
        # `int` is a task that does nothing, and that a worker can load without corras.
        cluster.everywhere(int)
        try:
            yield cluster
        finally:
            if at_end and not cluster.lost:
                with suppress(InputError):
                    cluster.everywhere(at_end)
