"""Compute the features of one instance, or of many on all cores."""

import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError
from corras_cli.features.base import Malformed, Values, peeked
from corras_cli.features.kinds import Detected, kind_of
from corras_cli.features.mip import program_features
from corras_cli.features.parsers.programs import Program, copies_in
from corras_cli.features.sources import Source, blocks_of, files_of, is_highs, name_of
from corras_cli.io.files.compressed import without_compression
from corras_cli.parallel import Workers
from corras_cli.scenario import Extractor, Features

DIGITS = 12
"""Fractions are rounded, since their last bits differ from one processor to another."""
FILE_SECONDS, BYTES_PER_SECOND, PACKING = 0.001, 30e6, 8
"""These give a rough guess at a file's time. A compressed file grows by the last factor."""
BATCH_SECONDS = 0.2
START_SECONDS = 1.5
"""Work that is expected to take less time than this isn't worth starting other processes."""


def extract(source: Source, extractor: Extractor) -> Values:
    """Return the features. Raise WrongKind for another kind, and InputError for a broken file."""
    kind, path = kind_of(extractor), name_of(source)
    opening, blocks = peeked(blocks_of(source))
    Detected.of(source, opening).require(extractor, source)
    try:
        found = (
            program_features(Program.named(source)) if is_highs(source) else kind.describe(blocks)
        )
    except Malformed as error:
        raise InputError(f"{path} can't be read as {kind.title}: {error}.") from None
    except MemoryError:
        raise InputError(f"{path} doesn't fit in memory. Try fewer --jobs.") from None
    return rounded(found)


def rounded(found: Values) -> Values:
    return {name: _rounded(float(value)) for name, value in found.items()}


def _rounded(value: float) -> float:
    # Adding 0 turns -0 into 0.
    return value + 0.0 if value.is_integer() else float(f"{value:.{DIGITS}g}")


def as_cell(value: float) -> int | float | None:
    """Return a feature as it is written: a count without a decimal point, and a gap as None."""
    if math.isnan(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def as_csv(found: Values) -> str:
    cells = ("" if math.isnan(value) else str(as_cell(value)) for value in found.values())
    return f"{','.join(found)}\n{','.join(cells)}\n"


def extractor_command(extractor: Extractor) -> list[str]:
    """Given an instance's files, this command prints a CSV header and a row, or exits with 2."""
    kind_of(extractor)
    # -P keeps a user's numpy.py or select.py in the working directory from being imported.
    return [sys.executable, "-P", "-m", __package__, extractor.kind, str(extractor.version)]


@dataclass(frozen=True, eq=False)
class Extraction:
    features: Features
    """Each instance has a row, in the order given. An instance with a problem has only gaps."""
    seconds: Array
    problems: dict[int, InputError]
    """This maps a row's number to the reason why it has no features."""

    def require_any(self) -> None:
        """Raise an error if no file at all could be read."""
        errors = list(self.problems.values())
        if len(errors) == len(self.seconds) == 1:
            raise errors[0]
        if len(errors) == len(self.seconds):
            lines = [f"None of {len(errors):,} files can be read:", *map(str, errors[:10])]
            raise InputError("\n  ".join(lines))

    def warnings(self) -> list[str]:
        """Return a sentence for each problem, or raise an error if every file has one."""
        self.require_any()
        return [f"{error} Its features are missing." for error in self.problems.values()]


_Outcome = tuple[Array | InputError, float]
"""An instance's outcome is its features or its problem, and the seconds that it took."""


def _outcome(source: Source, extractor: Extractor) -> _Outcome:
    start = time.perf_counter()
    try:
        found: Array | InputError = np.array(list(extract(source, extractor).values()))
    except InputError as error:
        # A copy, since the traceback would keep the parsed arrays alive.
        found = type(error)(str(error))
    return found, time.perf_counter() - start


def _in_worker(
    directory: Path, scratch: Path, sources: Sequence[Source], extractor: Extractor
) -> list[_Outcome]:
    # A worker outlives its task, and the caller may since have moved elsewhere.
    with chdir(directory), copies_in(scratch):
        return [_outcome(source, extractor) for source in sources]


def _expected_seconds(source: Source) -> float:
    size = sum(
        path.stat().st_size * (1 if without_compression(path.name) == path.name else PACKING)
        for path in files_of(source)
        if path.is_file()
    )
    return FILE_SECONDS + size / BYTES_PER_SECOND


def _batches(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """Group small files, since sending a task to a worker takes as long as reading one."""
    batch, seconds = [], 0.0
    for source in sources:
        batch.append(source)
        if (seconds := seconds + _expected_seconds(source)) >= BATCH_SECONDS:
            yield batch
            batch, seconds = [], 0.0
    if batch:
        yield batch


def _outcomes(sources: Sequence[Source], extractor: Extractor, workers: Workers) -> list[_Outcome]:
    batches = list(_batches(sources))
    # Another process can't read this one's pipes or memory.
    on_disk = all(own and all(map(Path.is_file, own)) for own in map(files_of, sources))
    may_share = workers.jobs != 1 and len(batches) > 1 and on_disk
    if may_share and sum(map(_expected_seconds, sources)) >= START_SECONDS:
        # A signal has the workers killed, so it is this process that removes their files.
        with TemporaryDirectory(prefix="corras-", ignore_cleanup_errors=True) as scratch:
            tasks = [(Path.cwd(), Path(scratch), batch, extractor) for batch in batches]
            return list(chain.from_iterable(workers.map(_in_worker, tasks)))
    outcomes: list[_Outcome] = []
    for batch in batches:
        outcomes += (_outcome(source, extractor) for source in batch)
        workers.report(len(outcomes), len(sources))
    return outcomes


def extract_all(
    sources: Sequence[Source], extractor: Extractor, workers: Workers | None = None
) -> Extraction:
    """Return each instance's features. One that can't be read gets an error and stops no other."""
    names = kind_of(extractor).names
    outcomes = _outcomes(sources, extractor, workers or Workers())
    values, problems = np.full((len(sources), len(names)), np.nan), {}
    for row, (found, _) in enumerate(outcomes):
        if isinstance(found, InputError):
            problems[row] = found
        else:
            values[row] = found
    seconds = np.array([seconds for _, seconds in outcomes])
    return Extraction(Features(names, values, extractor=extractor), seconds, problems)
