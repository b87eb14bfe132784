"""This is corras's side of the keepers: starting them, talking to them, and ending them."""

import os
import select
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from corras_cli.errors import InputError
from corras_cli.portfolio.processes import keeper as script

_MOST_TRIES, _MOST_PENDING_REMOVALS = 5, 8


def _remove(path: Path) -> None:
    """Remove a directory, although a thread that has lost a race may still add a file."""
    for _ in range(_MOST_TRIES):
        if path.exists():
            shutil.rmtree(path, ignore_errors=True)


class Keeper:
    """This stands for one keeper process, which `keeper.py` describes."""

    def __init__(self, prefix: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", f"-Xutf8={sys.flags.utf8_mode}", script.__file__, prefix],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
        )
        assert self.process.stdin and self.process.stdout
        self._requests, self._replies = self.process.stdin, self.process.stdout
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        """Send a message. If the keeper has died, the thread that awaits its reply notices."""
        with self._sending, suppress(BrokenPipeError, ValueError):
            script.send(self._requests.fileno(), message)

    def replies_within(self, seconds: float) -> bool:
        # select.select fails in a host that has more than 1,024 files open.
        poll = select.poll()
        poll.register(self._replies, select.POLLIN)
        return bool(poll.poll(1000 * seconds))

    def receive(self) -> Any:
        return script.receive(self._replies.fileno())

    def end(self) -> None:
        self.send(None)
        self.process.wait()
        with self._sending:
            self._requests.close()
        self._replies.close()


def _end_all(keepers: list[Keeper], removals: set[threading.Thread], owner: int) -> None:
    if os.getpid() != owner:
        return
    for removal in removals - {threading.current_thread()}:
        removal.join()
    while keepers:
        keepers.pop().end()


class Keepers:
    """A pool has a keeper for each program that runs at the same time, and reuses them."""

    def __init__(self) -> None:
        if os.name != "posix":
            raise InputError("Running solvers needs Linux or macOS. On Windows, use WSL.")
        self.owner = os.getpid()
        self.prefix = Path(tempfile.gettempdir(), f"corras-{os.urandom(6).hex()}-").absolute()
        """If corras dies, the keepers remove every directory whose path starts with this."""
        self._idle = [Keeper(str(self.prefix))]
        self._removals: set[threading.Thread] = set()
        self.close = weakref.finalize(self, _end_all, self._idle, self._removals, self.owner)

    def remove_soon(self, path: Path) -> None:
        """Remove a directory in the background, since some file systems take milliseconds."""
        self._removals -= {removal for removal in self._removals.copy() if not removal.is_alive()}
        if len(self._removals) >= _MOST_PENDING_REMOVALS or not self.close.alive:
            _remove(path)
            return
        removal = threading.Thread(target=_remove, args=(path,))
        removal.start()
        self._removals.add(removal)

    def _take(self) -> Keeper:
        with suppress(IndexError):
            while (keeper := self._idle.pop()).process.poll() is not None:
                keeper.end()
            return keeper
        return Keeper(str(self.prefix))

    @contextmanager
    def lend(self) -> Iterator[Keeper]:
        """Lend out a keeper. After an exception it is ended, as it may still have a program."""
        keeper = self._take()
        try:
            yield keeper
        except BaseException:
            keeper.end()
            raise
        self._idle.append(keeper)
        if not self.close.alive:
            _end_all(self._idle, self._removals, self.owner)
