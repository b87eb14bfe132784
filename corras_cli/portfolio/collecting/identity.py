"""Identify what decides a run's result, so that old runs never mix with new ones.

Journals, scenarios and models store these hashes, so what goes into one must not change.
"""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from stat import S_ISREG

from corras_cli.io.files.text import reading
from corras_cli.portfolio.solvers.commands import Command
from corras_cli.portfolio.solvers.solver import Solver

CREATED, CHANGED = "created", "changed"
"""These take the place of the digest of a file that didn't stay the same during a run."""
SAMPLES, SAMPLE_BYTES = 64, 8192
_SCRIPTS = (".py", ".sh", ".pl", ".rb", ".js", ".jl", ".r", ".lua", ".awk", ".jar")
_SEPARATORS = re.compile(r"""[\s=,:;@<>|&()"']+""")

Stamp = tuple[int, int, int]


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    if not S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=1000)
def _digest(path: Path, stamp: Stamp) -> str:
    """Hash a file. The stamp makes the cache miss once the file has changed."""
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(path: Path | None) -> str:
    """Return the digest of a file's contents, or nothing if there is no file."""
    return _digest(path, stamp) if path and (stamp := _stamp(path)) else ""


def _names(command: Command) -> set[str]:
    """Return all that might be a file's name, even within an option or a script for `sh -c`."""
    names = {part for text in command.texts for part in (text, *_SEPARATORS.split(text))}
    names |= {text.partition("=")[2] for text in command.texts}
    for option, module in pairwise(command.words):
        if option == "-m":
            names |= {module.replace(".", "/") + end for end in (".py", "/__main__.py")}
    return {name for name in names if name}


def named_files(command: Command) -> list[str]:
    """Return the files that a command names besides its program."""
    names = _names(command) - {command.words[0]}
    return sorted(name for name in names if _stamp(command.directory / name))


@contextmanager
def watching(commands: Sequence[Command]) -> Iterator[dict[str, str]]:
    """Yield a mapping that, once the block ends, describes each file that the commands name."""
    paths = {name: command.directory / name for command in commands for name in _names(command)}
    before = {name: _stamp(path) for name, path in paths.items()}
    files: dict[str, str] = {}
    yield files
    for name, path in sorted(paths.items()):
        if (after := _stamp(path)) != before[name]:
            files[name] = CHANGED if before[name] else CREATED
        elif after and os.access(path, os.R_OK):
            files[name] = digest(path)


def _is_executable(path: Path) -> bool:
    return path.name.lower().endswith(_SCRIPTS) or os.access(path, os.X_OK)


def inputs_now(directory: Path, seen: Iterable[Sequence[Mapping[str, str]]]) -> dict[str, str]:
    """Return the digest of each named file that is an input. `seen` has each command's runs.

    A log is named too, but it changes during most runs, which an edit by hand doesn't.
    """
    names, written = set[str](), set[str]()
    for runs in seen:
        states = Counter(item for files in runs for item in files.items())
        present = Counter(name for files in runs for name in files)
        names |= present.keys()
        written |= {n for n in present if states[n, CREATED] or states[n, CHANGED] > present[n] / 2}
    inputs = (name for name in names if name not in written or _is_executable(directory / name))
    return {name: found for name in inputs if (found := digest(directory / name))}


def _samples(path: Path) -> Iterator[bytes]:
    """Yield a small file whole. Reading all of a large one would take longer than many a solve."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        yield str(size).encode()
        for start in range(0, size, max(SAMPLE_BYTES, size // SAMPLES)):
            yield os.pread(file.fileno(), SAMPLE_BYTES, start)


def identity(solver: Solver) -> str:
    """Hash the solver's settings, program and scripts, so that a model can notice a change."""
    command = solver.command
    scripts = filter(_is_executable, (command.directory / name for name in named_files(command)))
    hashed = hashlib.sha256(repr(sorted(solver.settings.items())).encode())
    for path in filter(None, [*map(command.program, command.started), *scripts]):
        hashed.update(b"".join(_samples(path)))
    return hashed.hexdigest()[:16]
