"""An instance is read once, and is shared by all the solvers that run on it."""

import io
import math
import pickle
import re
import shutil
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

from corras_cli.errors import InputError
from corras_cli.features.base import Malformed
from corras_cli.features.kinds import detect
from corras_cli.features.parsers.programs import Program, copies_in
from corras_cli.features.sources import Source, files_of, is_highs, name_of
from corras_cli.io.files.compressed import without_compression
from corras_cli.io.files.instances import compression, line_blocks
from corras_cli.io.files.limits import MIB
from corras_cli.io.files.text import DamagedFileError
from corras_cli.portfolio import checking
from corras_cli.portfolio.checking.contents import (
    KNOWN_FORMATS,
    OTHER_FORMAT,
    Contents,
    other_contents,
    read_contents,
)
from corras_cli.portfolio.checking.plain_programs import KEPT_IF_SUPPORTED, plain_text
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import AbandonedError, Launch, Runner, writing_scratch
from corras_cli.portfolio.solvers.scratch import Files

LARGE_BYTES, LARGE_PACKED_BYTES = 8 * MIB, MIB
"""HiGHS can't be interrupted while it reads, so a larger program is read by another process."""
SAFE_NAME = re.compile(r"[\w/.+-]+", re.ASCII)
"""Some solvers hand a file's name to a shell, and scip splits names at spaces."""


class BrokenInstanceError(InputError):
    """The instance is provably cut off or damaged, so that no answer for it could be right."""


@dataclass
class Instance:
    path: Path
    """This path is absolute."""
    scratch: Path
    shown: str = ""
    """This is what the user called the instance."""
    deadline: float = math.inf
    """Reading and copying are given up at this moment, by `time.perf_counter`."""
    more: tuple[Path, ...] = ()
    """These are the further files of an instance that has several."""
    contents: Contents | None = None
    """This is None until the instance has been read."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, source: Source, scratch: Path) -> "Instance":
        """Return the source as files. One in memory is written into the scratch directory."""
        shown = name_of(source)
        if isinstance(source, bytes):
            return cls.spooled(io.BytesIO(source), shown, scratch)
        if not is_highs(source):
            first, *more = (path.absolute() for path in files_of(source))
            return cls(first, scratch, shown, more=tuple(more))
        try:
            program = Program.named(source)
        except Malformed as error:
            raise InputError(f"The HiGHS model can't be solved: {error}.") from None
        contents = Contents.of_program(program, "mps")
        instance = cls(scratch / "model.mps", scratch, shown, contents=contents)
        instance.copy("model.mps", plain_text(program, "mps", KEPT_IF_SUPPORTED))
        return instance

    @classmethod
    def spooled(cls, stream: IO[bytes], shown: str, scratch: Path) -> "Instance":
        """Keep a pipe in a file, as it can be read only once, and name that file by its format."""
        path = scratch / "stdin"
        with writing_scratch(), path.open("wb") as file:
            shutil.copyfileobj(stream, file, MIB)
        if not path.stat().st_size:
            raise InputError(f"There is no instance in {shown}: it is empty.")
        unnamed = cls(path, scratch)
        packing = f".{unnamed.compression}" if unnamed.compression else ""
        named = path.rename(path.with_suffix(unnamed.suffix + packing))
        return cls(named, scratch, shown)

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.path, *self.more

    @cached_property
    def format(self) -> str:
        """Tell the format by the contents. A file that corras can't read may suit a solver."""
        with suppress(InputError):
            return detect(self.paths).format
        return OTHER_FORMAT

    @cached_property
    def compression(self) -> str | None:
        with suppress(InputError):
            return compression(self.path)
        return None

    @property
    def suffix(self) -> str:
        """Return the suffix that a solver expects of a file with these contents, unpacked."""
        own = Path(without_compression(self.path.name)).suffix
        if self.format != OTHER_FORMAT:
            own = f".{self.format}"
        return own if SAFE_NAME.fullmatch(own) else ""

    def _until_deadline(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in blocks:
            if time.perf_counter() > self.deadline:
                raise AbandonedError
            yield block

    def _parsed_in_subprocess(self, runner: Runner) -> Contents:
        files = Files.within(self.scratch)
        words = sys.executable, "-P", "-m", checking.__name__, self.path, self.format, files.output
        launch = Launch(list(map(str, words)), files.folder, {"TMPDIR": str(files.folder)})
        ending = files.capture(runner, launch, Limit(math.inf, self.deadline))
        if ending.stopped == "timeout":
            raise AbandonedError
        if ending.code or ending.stopped:
            return Contents(self.format, {"too_large"})
        found: Contents | Exception = pickle.loads(files.output.read_bytes())
        files.discard()
        if isinstance(found, Exception):
            raise found
        return found

    def _contents(self, runner: Runner) -> Contents:
        if self.format == OTHER_FORMAT:
            if self.suffix[1:].lower() in KNOWN_FORMATS and self.path.is_file():
                self.require_files()
            return other_contents(self.paths)
        large = LARGE_PACKED_BYTES if self.compression else LARGE_BYTES
        if self.format in ("mps", "lp") and self.path.stat().st_size > large:
            return self._parsed_in_subprocess(runner)
        blocks = self._until_deadline(line_blocks(self.path))
        with copies_in(self.scratch):
            return read_contents(self.path, blocks, self.format)

    def require_files(self) -> None:
        """Refuse a directory or an empty file, which some known solvers would call satisfiable."""
        if not self.more and not (self.path.is_file() and self.path.stat().st_size):
            raise BrokenInstanceError(f"{self.shown or self.path} is empty, or is no file.")

    def read(self, runner: Runner) -> Contents:
        """Read the instance, unless that has been done. Raise BrokenInstanceError if need be."""
        with self._lock:
            try:
                self.contents = self.contents or self._contents(runner)
            except Malformed as error:
                shown = self.shown or self.path
                raise BrokenInstanceError(f"{shown} is broken: {error}.") from None
            except DamagedFileError as error:
                raise BrokenInstanceError(str(error)) from None
            return self.contents

    def copy(self, name: str, blocks: Iterable[bytes]) -> Path:
        """Write a file in the scratch directory, once for all the solvers that need it."""
        draft, target = self.scratch / "draft", self.scratch / name
        with self._lock, writing_scratch():
            if not target.exists():
                with draft.open("wb") as file:
                    file.writelines(self._until_deadline(blocks))
                draft.rename(target)
        return target

    def link(self, name: str) -> Path:
        """Return a link of this name to the file, in the scratch directory."""
        link = self.scratch / name
        with self._lock, writing_scratch():
            if not link.exists():
                link.symlink_to(self.path)
        return link
