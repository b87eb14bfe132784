"""Delimited text is read with `csv`, not with pandas, so that `select` starts fast."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, tee

from corras_cli.errors import InputError
from corras_cli.io.tabular.forms.headers import SAMPLE_ROWS, below_header
from corras_cli.io.tabular.reader import TableReader
from corras_cli.io.tabular.table import Row

_RULER_LINE = re.compile(r"\s*+[|+:]?[ :]*+[-=]{2}[-=|+: ]*+\s*+|\s*+\|[ :]*+-[-|+: ]*+\s*+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"(\*\*|\*|`)(.+)\1")
_ESCAPE = re.compile(r"\\([^\w\s])")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def _split(lines: Iterable[str], delimiter: str, source: str, strict: bool) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    if delimiter in " |":
        lines = ("" if _RULER_LINE.fullmatch(line) else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            row = list(map(str.strip, cells))
            # An unclosed quote swallows the rest of the file into the last cell.
            if strict and reader.line_num > start and cells[-1].endswith(("\n", "\r")):
                raise csv.Error("a quote is never closed")
            if any(row) or len(row) > 1:
                yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{source}, line {start}: {error}. Check the quotes there.") from None


def _is_markdown(line: str) -> bool:
    return line.lstrip().startswith("|") and line.rstrip().endswith("|") and line.count("|") > 2


def _markdown_cells(line: str) -> list[str]:
    cells = map(str.strip, _CELL_BORDER.split(line.strip().removeprefix("|").removesuffix("|")))
    bare = (match[2] if (match := _EMPHASIS.fullmatch(cell)) else cell for cell in cells)
    return [_ESCAPE.sub(r"\1", cell) for cell in bare]


def _markdown_rows(lines: Iterable[str], source: str) -> Iterator[Row]:
    """Yield the rows of a Markdown or org table, without its rules and the prose around it."""
    # `run` counts the rows since the last prose. A lone one above a rule is a header.
    header, cells, run = None, None, 0
    for number, line in enumerate(lines, 1):
        if _RULER_LINE.fullmatch(line):
            if run == 1 and cells != header:
                raise InputError(
                    f"{source}, line {number - 1}: a second table begins, with other columns. "
                    "Save each table in a file of its own."
                )
        elif "|" in line and (header or _is_markdown(line)):
            cells, run = _markdown_cells(line), run + 1
            header = header or cells
            yield number, cells
        else:
            run = 0


def _agreement(sample: Sequence[str], delimiter: str) -> tuple[int, int]:
    """Return how many lines the delimiter splits into equally many cells, and that many cells."""
    widths = Counter(len(row) for _, row in _split(sample, delimiter, "", strict=False))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _is_spaced(sample: Sequence[str]) -> bool:
    """Tell whether spaces separate. Names hold them too, so hardly anything else may occur."""
    lines = [line for line in sample if not _RULER_LINE.fullmatch(line)]
    comments = next((place for place, line in enumerate(lines) if not line.startswith("#")), 0)
    # The last comment at the top may be the header.
    header = [line.lstrip("#") for line in lines[:comments][-1:]]
    lines = header + [line for line in lines[comments:] if not line.startswith("#")]
    marked = sum(any(mark in _DECIMAL_COMMA.sub("", line) for mark in ",\t;|") for line in lines)
    if marked >= len(lines) / 2:
        return False
    count, width = _agreement(lines, " ")
    if len(sample) == 1:
        return width > 2
    # A single column of names has a single word above it, and R's header is one title short.
    titles = _agreement(lines[:1], " ")[1]
    if titles == width - 1:
        count += 1
    return titles > 1 and count >= max(2, len(lines) / 2) and count > _agreement(lines, ",")[0]


def _delimiter(sample: Sequence[str]) -> str:
    if _is_spaced(sample):
        return " "
    # Between equals a comma loses, as it may be a decimal one.
    delimiter = max("\t;,", key=partial(_agreement, sample))
    if not any(delimiter in line for line in sample):
        delimiter = ","
    # Pipes in names are no separators, even if each line has as many.
    piped = [line for line in sample if "|" in line]
    if len(piped) >= min(2, len(sample)) and any(delimiter not in line for line in piped):
        return max(delimiter + "|", key=partial(_agreement, sample))
    return delimiter


def split_table(lines: Iterator[str], source: str, titles: Sequence[str]) -> TableReader:
    lines, ahead = tee(lines)
    sample = list(islice(filter(str.strip, ahead), SAMPLE_ROWS))
    markdown = sum(map(_is_markdown, sample))
    if markdown > 1 and 2 * markdown >= sum("|" in line for line in sample):
        return below_header(_markdown_rows(lines, source), source, "|", titles)
    delimiter = _delimiter(sample)
    return below_header(_split(lines, delimiter, source, strict=True), source, delimiter, titles)


def split_stream(
    first: tuple[int, str], lines: Iterator[tuple[int, str]], source: str
) -> TableReader:
    """Read numbered lines one by one. The `first` is the header."""
    delimiter = _delimiter([first[1]])

    def cells(line: str) -> list[str]:
        return next(_split([line], delimiter, source, strict=False), (0, []))[1]

    if not any(header := cells(first[1])):
        raise InputError(f"{source} is empty. It needs a header, then a line per instance.")
    return TableReader(source, header, delimiter, ((n, cells(line)) for n, line in lines))
