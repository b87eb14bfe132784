"""This machine: how many cores it allows, and jobs in processes on them."""

import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from corras_cli.errors import InputError

Result = TypeVar("Result")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
_MEMORY_FILES = ("memory.max", "memory/memory.limit_in_bytes")
"""Each pair has the files of cgroups in version 2, and those in version 1."""


def cores() -> int:
    """Count the cores that this process may use, within a container's quota.

    joblib knows too, but importing it would be a tenth of the start-up of `run`.
    """
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        # No file, or `max` or -1 in it, means no quota.
        with suppress(OSError, ValueError):
            texts = (Path("/sys/fs/cgroup", name).read_text() for name in names)
            quota, period = map(int, " ".join(texts).split())
            count = min(count, math.ceil(quota / period)) if quota > 0 else count
    return count


def free_memory() -> float:
    """Return the MiB that programs can still take, within a container's limit."""
    import psutil

    free = psutil.virtual_memory().available
    for name in _MEMORY_FILES:
        with suppress(OSError, ValueError):
            free = min(free, int(Path("/sys/fs/cgroup", name).read_text()))
    return float(free / 2**20)


@cache
def _end_with(parent: int) -> None:
    """A worker whose parent was killed outright would otherwise linger for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()


def _numbered(number: int, task: Callable[[], Result], parent: int) -> tuple[int, Result]:
    _end_with(parent)
    return number, task()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers started in here ignore it for good, and so print no traceback. corras ends them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def in_processes(
    tasks: Sequence[Callable[[], Result]], jobs: int
) -> Generator[tuple[int, Result], None, None]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed, parallel_config

    calls = (delayed(_numbered)(n, task, os.getpid()) for n, task in enumerate(tasks))
    try:
        with parallel_config("loky", inner_max_num_threads=1):
            with _ignoring_ctrl_c():
                results = Parallel(jobs, return_as="generator_unordered", batch_size=1)(calls)
            yield from results
    except BrokenExecutor:
        raise InputError(
            "A worker process was killed, most likely for want of memory. Run this again with "
            "fewer --jobs."
        ) from None
