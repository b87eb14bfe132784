"""Read an instance, as far as that is needed to run solvers on it and check their solutions."""

import codecs
import re
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from corras_cli.errors import InputError
from corras_cli.features import qdimacs
from corras_cli.features.base import Blocks, Malformed, Unsupported
from corras_cli.features.parsers.programs import NoRoomError, Program, read_program
from corras_cli.features.parsers.spelling import AMBIGUOUS
from corras_cli.features.sources import without_empty
from corras_cli.io.files.compressed import suffix_of
from corras_cli.io.files.instances import compression, line_blocks, unpacked
from corras_cli.io.files.text import DamagedFileError
from corras_cli.portfolio.checking.clauses import ClauseSet, read_clauses
from corras_cli.portfolio.checking.programs import program_constructs
from corras_cli.portfolio.checking.scripts import Script, read_script

OTHER_FORMAT = "txt"
KNOWN_FORMATS = ("cnf", "wcnf", "qdimacs", "smt2", "mps", "lp")
_MINIZINC_GOAL = rb'%.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*+"|\b(m(?:in|ax))imize\b'


@dataclass(frozen=True, eq=False)
class Contents:
    format: str
    found: Collection[str] = ()
    """These are the constructs that the instance has. docs/checking.md says what each means."""
    parsed: ClauseSet | Program | None = None
    """This is there if corras has read all of the instance, and so can rewrite and check it."""
    script: Script | None = None
    maximize: bool | None = None
    obstacle: str = ""
    """This says why corras couldn't read a file that may well be sound."""

    @property
    def constructs(self) -> set[str]:
        """Return all that a preset must support to read the instance, which includes the format."""
        return {self.format, *self.found}

    @classmethod
    def of_program(cls, program: Program, suffix: str) -> "Contents":
        found = program_constructs(program, suffix)
        is_whole = not any(program.special) and AMBIGUOUS not in found
        # An MPS file without a direction leaves it to the YAML file's `goal`.
        has_direction = program.maximize or suffix == "lp" or "objsense" in found
        maximize = program.maximize if has_direction else None
        return cls(suffix, found, program if is_whole else None, maximize=maximize)


def _parsed(blocks: Blocks, suffix: str) -> Contents:
    if suffix in ("mps", "lp"):
        return Contents.of_program(read_program(blocks), suffix)
    if suffix == "smt2":
        script, found = read_script(blocks)
        return Contents(suffix, found, script=script)
    if suffix == "qdimacs":
        qdimacs.read(blocks)
        return Contents(suffix)
    clauses, found = read_clauses(blocks, weighted=suffix == "wcnf")
    maximize = False if clauses.weighted else None
    return Contents(suffix, found, clauses, maximize=maximize)


def read_contents(path: Path, blocks: Blocks, suffix: str) -> Contents:
    """Read a file in a known format. Raise Malformed if it is provably cut off or damaged."""
    start = next(unpacked(path))
    try:
        contents = _parsed(blocks, suffix)
    except Unsupported as error:
        contents = Contents(suffix, {error.construct}, obstacle=str(error))
    except Malformed:
        claims_format = suffix_of(path.name) in KNOWN_FORMATS or re.search(rb"(?m)^\s*p\s", start)
        if claims_format or not suffix.endswith("cnf"):
            raise
        # Rows of numbers without a header may be of any format.
        return other_contents([path])
    except (DamagedFileError, NoRoomError):
        raise
    except (InputError, MemoryError):
        contents = Contents(suffix, {"too_large"})
    if start.startswith(codecs.BOM_UTF8) or re.search(rb"\r[^\n]", start):
        return replace(contents, found={*contents.found, "unusual_text"})
    if b"\r" in start:
        return replace(contents, found={*contents.found, "crlf"})
    return contents


def _obstacle(path: Path) -> str:
    """Say why a file can't be opened. Only its end shows whether a packed file is whole."""
    try:
        blocks = line_blocks(path)
        deque(blocks if compression(path) else islice(blocks, 1), maxlen=0)
    except InputError as error:
        if isinstance(error, DamagedFileError) or not path.exists():
            raise
        return str(error).rstrip(".")
    return ""


def other_contents(paths: Sequence[Path]) -> Contents:
    """Describe an instance in no format that corras reads."""
    found = {"several_files"} if len(paths) > 1 else set()
    paths = without_empty(paths) or paths
    if obstacle := "; ".join(filter(None, map(_obstacle, paths))):
        return Contents(OTHER_FORMAT, {"unreadable"}, obstacle=obstacle)
    suffixes = [suffix_of(path.name) for path in paths]
    if "several_files" not in found and suffixes[0] in KNOWN_FORMATS:
        found.add(f"misnamed_{suffixes[0]}")
        obstacle = f"it is named as a {suffixes[0]} file, but doesn't begin as one"
    models = [path for path, own in zip(paths, suffixes, strict=True) if own in ("mzn", "fzn")]
    text = b"".join(chain.from_iterable(map(line_blocks, models)))
    goals = list(filter(None, re.findall(_MINIZINC_GOAL, text)))
    maximize = goals[-1] == b"max" if goals else None
    return Contents(OTHER_FORMAT, found, maximize=maximize, obstacle=obstacle)
