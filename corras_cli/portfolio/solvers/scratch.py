"""A run's output may be huge, so it waits in private, temporary files."""

import os
import shutil
import tempfile
from pathlib import Path

from corras_cli.portfolio.processes.limits import Finished, Limit
from corras_cli.portfolio.processes.runner import Launch, Runner, writing_scratch

LAST_WORDS_BYTES = 2000
_PROBE_BYTES = 2**16
"""This is larger than a disk block, since a file's last block has room even on a full disk."""


def tail(path: Path, most: int) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - most))
        return file.read()


def _require_room(path: Path) -> None:
    """Raise an error if the disk is full, as the solver's output may then be silently cut off."""
    size = path.stat().st_size
    with writing_scratch(), path.open("ab") as file:
        file.write(bytes(_PROBE_BYTES))
        file.truncate(size)


class Files:
    """These are the files of one run."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.stdout, self.stderr = folder, folder / "stdout", folder / "stderr"
        self.output = folder / "solver" / "output"
        """This file is in a directory of its own, which a solver may clear or remove."""

    @classmethod
    def within(cls, scratch: Path) -> "Files":
        with writing_scratch():
            files = cls(Path(tempfile.mkdtemp(dir=scratch)))
            files.output.parent.mkdir()
            files.output.touch(0o600)
        return files

    def capture(
        self, runner: Runner, launch: Launch, limit: Limit, keep_stderr: bool = True
    ) -> Finished:
        finished = runner.run(launch, limit, self.stdout, self.stderr if keep_stderr else None)
        if own := [p for p in (self.stdout, self.output) if p.is_file() and os.access(p, os.W_OK)]:
            _require_room(max(own, key=os.path.getsize))
        return finished

    def last_words(self) -> str:
        """Return the end of what the run printed."""
        ends = (tail(path, LAST_WORDS_BYTES).strip() for path in (self.stdout, self.stderr))
        return b"\n".join(filter(None, ends)).decode(errors="replace")

    def empty(self) -> None:
        """Free the room that the run's output takes, which is quicker than `discard`."""
        for path in filter(Path.is_file, (self.stdout, self.stderr, self.output)):
            path.unlink()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
