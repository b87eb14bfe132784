"""This module writes a log: a line for each solve, and copies of the instances worth measuring."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, SupportsFloat

from corras_cli.errors import InputError, SettingError, as_text
from corras_cli.io.files.atomic import staged
from corras_cli.io.files.limits import MIB
from corras_cli.io.files.versioned import stamped, to_json
from corras_cli.portfolio.collecting.identity import digest
from corras_cli.portfolio.logs import INSTANCES, KIND, LIST, SOLVES, VERSION
from corras_cli.portfolio.processes.limits import TIME_DIGITS
from corras_cli.portfolio.racing.race import Race
from corras_cli.portfolio.racing.result import summary_of
from corras_cli.portfolio.racing.scoreboard import Turn

_ACCOUNT = ".size"
DEFAULT_LIMIT = 1024
"""The kept instances may take this many MiB."""
LATE_FEATURE_SECONDS = 1
"""After a solve that ended without its features, the log waits this long for them."""
_LOCK_TRIES, _LOCK_PAUSE_SECONDS = 500, 0.002
_MOST_NAME_CHARACTERS = 100


@contextmanager
def _locked(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for appending. A writer that has been stopped can't hold up the others long."""
    import fcntl

    with path.open("a+b", buffering=0) as file:
        for _ in range(_LOCK_TRIES):
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(_LOCK_PAUSE_SECONDS)
        else:
            raise InputError(f"another process keeps {path} locked")
        yield file


def _append(path: Path, line: str) -> None:
    with _locked(path) as file:
        size = file.seek(0, os.SEEK_END)
        # A crash may have cut the last line short, and this one must not be joined to it.
        is_cut = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
        data = b"\n" * bool(is_cut) + f"{line}\n".encode()
        if file.write(data) < len(data):
            file.truncate(size)
            raise InputError("the disk is full")


def _kept_name(path: Path) -> str:
    """Name a copy after a hash of its contents, so that no instance is kept twice."""
    plain = re.sub(r"[^\w.-]", "_", path.name, flags=re.A)
    return f"{digest(path)[:12]}-{plain[-_MOST_NAME_CHARACTERS:]}"


def _slice(turn: Turn, race: Race) -> dict[str, Any]:
    start = turn.since - race.instance.deadline + race.portfolio.cutoff
    seconds = race.seconds - start if turn.seconds is None else turn.seconds
    times = {"start": round(start, TIME_DIGITS), "seconds": round(seconds, TIME_DIGITS)}
    return {"solver": turn.solver, "core": turn.core, **times, "ending": turn.ending}


class SolveLog:
    """Any number of threads and processes may write to one log's directory."""

    def __init__(self, directory: Path, limit: float, model: Path, solvers: Path) -> None:
        if not (isinstance(limit, SupportsFloat) and limit >= 0):
            raise SettingError("log_limit", f"must be a number of MiB, 0 or more, not {limit!r}.")
        self._directory, self._most_bytes = directory.absolute(), limit * MIB
        self.problem = ""
        """This is the latest warning."""
        self._origin = {
            "model": digest(model)[:16],
            "model_file": str(model.absolute()),
            "solvers_file": str(solvers.absolute()),
        }

    def _keep(self, paths: Sequence[Path]) -> list[str]:
        """Copy an instance's files if there is room for them, and return their new names."""
        if not all(path.is_file() and path.stat().st_size <= self._most_bytes for path in paths):
            return []
        names, folder = list(map(_kept_name, paths)), self._directory / INSTANCES
        folder.mkdir(exist_ok=True)
        # The account spares a look at every file, unless somebody else has changed the folder.
        with _locked(self._directory / _ACCOUNT) as account:
            noted = re.fullmatch(rb"(\d+) (\d+)", os.pread(account.fileno(), 100, 0))
            if noted and int(noted[1]) == folder.stat().st_mtime_ns:
                used = int(noted[2])
            else:
                used = sum(path.lstat().st_size for path in folder.iterdir())
            new = {n: p for n, p in zip(names, paths, strict=True) if not (folder / n).exists()}
            needed = sum(path.stat().st_size for path in new.values())
            if fits := used + needed <= self._most_bytes or not new:
                for name, path in new.items():
                    with staged(folder / name) as draft:
                        shutil.copyfile(path, draft)
            account.truncate(0)
            account.write(b"%d %d" % (folder.stat().st_mtime_ns, used + fits * needed))
        if fits and (new or len(names) > 1):
            _append(self._directory / LIST, "\t".join(f"{INSTANCES}/{name}" for name in names))
        return names if fits else []

    def _record(self, race: Race, changed: Sequence[str]) -> dict[str, Any]:
        features, selector = race.features(LATE_FEATURE_SECONDS), race.planner.selector
        values = features.values
        chance = race.planner.chance(features, race.portfolio.cutoff)
        return {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            **self._origin,
            "trained_on": len(selector.policy.experience.values),
            "instance": as_text(race.instance.shown),
            "digest": "+".join(digest(path)[:12] for path in race.instance.paths),
            "changed": list(changed),
            "familiar": None if values is None else bool(selector.familiarity(values)[0]),
            "cutoff": race.portfolio.cutoff,
            "slices": [_slice(turn, race) for turn in race.turns],
            **summary_of(race),
            "solved": bool(race.best and race.best.solved),
            "chance": None if chance is None else round(chance, 4),
            "kept": [],
        }

    def add(self, race: Race, changed: Sequence[str]) -> None:
        """Record a finished race. Whatever goes wrong is a warning, and never costs the answer."""
        try:
            if self._directory.is_file():
                raise InputError("it is a file, and a log is a directory")
            self._directory.mkdir(parents=True, exist_ok=True)
            record = self._record(race, changed)
            try:
                if record["familiar"] is False or not record["solved"]:
                    record["kept"] = self._keep(race.instance.paths)
            finally:
                _append(self._directory / SOLVES, to_json(stamped(KIND, VERSION, record)))
        except Exception as error:
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            self.problem = f"the log in {self._directory} can't be written: {cause}."
            race.listener.warn(self.problem)
