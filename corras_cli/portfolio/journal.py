"""The journal records each finished run, so that `collect` and `configure` can resume."""

import json
import os
import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from corras_cli.errors import InputError
from corras_cli.io.files.atomic import check_new_directory, writing
from corras_cli.io.files.versioned import check_format, stamped
from corras_cli.portfolio.solvers.solver import UNREAD, Run

KIND, VERSION = "run record", 3
_STAMP, _STAMP_WITHIN_BYTES = b'"kind": "corras ', 40
"""Each file of a journal begins like this."""


@dataclass(frozen=True, kw_only=True)
class Record(Run):
    key: str
    label: str
    ended: float = 0.0
    """This is the time by the calendar's clock. Of two records with one key, the later counts."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Each file that the command named has its digest here, or what the run did to it."""
    check: str | None = None
    """This stands for the command that checked the answer."""


def _record(document: Any, path: Path) -> Record:
    """Read a line of any version. The first had no answers, nor the files that a command names."""
    check_format(document, KIND, VERSION, path)
    try:
        if document["version"] == 1:
            named = {"key": document["key"], "label": document["label"]}
            return Record(**document["run"], **named, answer=UNREAD)
        return Record(**document["run"])
    except (KeyError, TypeError):
        raise InputError(f"{path} is damaged. Remove it, and its runs are made again.") from None


class Journal:
    def __init__(self, scenario: Path) -> None:
        self.scenario, self.directory = scenario, scenario / "journal"
        self.manifest, self.search = self.directory / "roster.json", self.directory / "search.json"
        self._lock = self.directory / "lock"

    def _is_ours(self) -> bool:
        """Tell whether corras made the journal, since others have directories of that name too."""
        for path in (self.manifest, *self.directory.glob("*.jsonl")):
            if path.is_file():
                with path.open("rb") as file:
                    if _STAMP in file.read(_STAMP_WITHIN_BYTES):
                        return True
        unused = {self.directory, self._lock}
        return self.directory.is_dir() and all(p in unused for p in self.scenario.rglob("*"))

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Lock the journal for the block. Refuse a directory that holds somebody else's files."""
        with writing(self.scenario):
            if not self._is_ours():
                check_new_directory(self.scenario)
            self.directory.mkdir(parents=True, exist_ok=True)
            try:
                lock = FileLock(self._lock).acquire(timeout=0)
            except Timeout:
                raise InputError(
                    f"Another corras is collecting into {self.scenario}. Wait for it."
                ) from None
        with lock:
            yield

    def add(self, records: Sequence[Record]) -> None:
        if not records:
            return
        lines = (json.dumps(stamped(KIND, VERSION, {"run": vars(record)})) for record in records)
        # Each process has a file, as appends from several machines can mix in a shared one.
        path = self.directory / f"{platform.node()}-{os.getpid()}.jsonl"
        # The leading newline ends a line that a kill cut short.
        data = "".join(f"\n{line}" for line in lines).encode()
        with writing(self.scenario), path.open("ab", buffering=len(data) + 1) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def history(self) -> Iterator[Record]:
        """Yield every record, even if a later one has taken its place."""
        for path in sorted(self.directory.glob("*.jsonl"), key=lambda path: path.stat().st_mtime):
            for line in path.read_bytes().splitlines():
                # A kill may have cut the line short.
                with suppress(json.JSONDecodeError, UnicodeError):
                    yield _record(json.loads(line), path)

    def read(self) -> dict[str, Record]:
        return {record.key: record for record in sorted(self.history(), key=lambda r: r.ended)}
