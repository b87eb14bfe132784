"""Finding the header among a table's first rows, and making one row of several."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, dropwhile, islice

from corras_cli.errors import InputError
from corras_cli.io.tabular.columns import INSTANCE, SOLVER
from corras_cli.io.tabular.forms import sparkle
from corras_cli.io.tabular.numbers import is_text
from corras_cli.io.tabular.reader import TableReader
from corras_cli.io.tabular.table import Row, compacted, filled_width

SAMPLE_ROWS = 60
_MOST_LEVELS = 5
_PREFERRED_LEVELS = ("featurename", *SOLVER)
"""Where several levels of a header would do, one with such a name is taken."""
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")

Cells = Sequence[list[str]]


@dataclass(frozen=True)
class Framing:
    """This is what a user has stated about the lines around a table."""

    skip: int = 0
    comment: str | None = None
    titles: Sequence[str] = ()

    def passes_over(self, number: int, line: str) -> bool:
        return number <= self.skip or bool(self.comment and line.lstrip().startswith(self.comment))


@dataclass(frozen=True)
class HeaderLevels:
    """This is a header of several rows, which pandas calls its levels."""

    keys: list[str]
    """These are the titles of the first columns, which name the rows."""
    names: list[str]
    """Each level has its own name here, or the empty word."""
    titles: list[list[str]]
    """Each level has its titles for the other columns here."""

    def flat(self) -> list[str]:
        """Use one level if it tells the columns apart. Otherwise join those that vary."""
        named = zip(map(compacted, self.names), self.titles, strict=True)
        ranked = sorted(named, key=lambda pair: pair[0] not in _PREFERRED_LEVELS)
        alone = [level for _, level in ranked if all(level) and not _repeats(level)]
        varying = [level for level in self.titles if len(set(level)) > 1]
        columns = zip(*(alone[:1] or varying or self.titles), strict=True)
        return [*self.keys, *("/".join(filter(None, titles)) for titles in columns)]

    def reader(self, source: str, delimiter: str, rows: Iterator[Row]) -> TableReader:
        """Read the rows below this header. Sparkle's tables become ordinary ones on the way."""
        header = self.flat()
        if self.keys == sparkle.INSTANCE_KEYS:
            header, rows = header[1:], ((n, ["/".join(row[:2]), *row[2:]]) for n, row in rows)
        elif self.keys in sparkle.RUN_KEYS and "Value" in self.titles[-1]:
            header, rows = sparkle.row_per_run(len(self.keys), self.titles, rows, source)
        return TableReader(source, header, delimiter, rows)


def _has_numbers(cells: Sequence[str]) -> bool:
    return any(map(_NUMBER.fullmatch, cells))


def _repeats(titles: Sequence[str]) -> bool:
    return len(set(filter(None, titles))) < sum(map(bool, titles))


def _names_instances(title: str) -> bool:
    return compacted(title) in INSTANCE


def _header_place(rows: Cells) -> int:
    """Find the header below any titles and comments: the first row that names all columns."""
    # A title with many commas in it is wide too, but no other line is as wide as it.
    widths = Counter(map(len, rows))
    widest = max(map(filled_width, [row for row in rows if widths[len(row)] > 1] or rows))
    place = 0
    while place + 1 < len(rows) and widest > 1 and filled_width(rows[place]) <= 1:
        place += 1
    for candidate, row in enumerate(rows[place:-1], place):
        if filled_width(row) == widest and not row[0].startswith("#"):
            # Above a row of data, only a line that is about as wide can be the header.
            is_next = all(len(other) == 1 for other in rows[place + 1 : candidate])
            fits = len(rows[place]) + is_next >= widest
            return place if _has_numbers(row) and fits else candidate
    return place


def _key_row(rows: Cells, top: int) -> int | None:
    """Find the row below the levels in which pandas writes the keys' titles and nothing else."""
    for place in range(top + 1, min(top + _MOST_LEVELS + 1, len(rows) - 1)):
        keys, levels = filled_width(rows[place]), rows[top:place]
        if not 0 < keys < len(rows[top]):
            continue
        if any(any(level[1:keys]) for level in levels) or _names_instances(rows[top][0]):
            return None
        # Otherwise this is just an instance without values.
        named = any(map(_names_instances, rows[place]))
        words = all(is_text(level[keys:]) for level in levels[1:])
        return place if _repeats(rows[top][keys:]) or (named and words) else None
    return None


def _or_left(left: str, cell: str) -> str:
    return cell or left


def _key_titles(rows: Cells) -> list[str]:
    """Return the titles of the first columns, which have a title in only one of these rows."""
    gaps = _leading_gaps(rows[-1]) or _leading_gaps(rows[0])
    count = max(1, min(gaps, len(rows[0]) - 1))
    return [_key_title(titles) for titles in zip(*(row[:count] for row in rows), strict=True)]


def _levels(rows: Cells, keys: list[str] | None) -> HeaderLevels:
    keys = keys or _key_titles(rows)
    # A spreadsheet's merged cell has its text in the first of its columns.
    spread = [list(accumulate(row[len(keys) :], _or_left)) for row in rows[:-1]]
    names = [next(filter(None, row[: len(keys)]), "") for row in rows]
    return HeaderLevels(keys, names, [*spread, rows[-1][len(keys) :]])


def _header_of_several_rows(rows: Cells, place: int) -> tuple[HeaderLevels, int] | None:
    """Return the header's levels and the first place below them, if it has several rows."""
    if [row[0] for row in rows[place : place + 2]] == ["tool", "run set"]:
        return None  # BenchExec's rows say more than names, and have a layout of their own.
    width = min(len(rows[place]), max(map(filled_width, rows[place : place + _MOST_LEVELS + 2])))
    rows = [(row + [""] * width)[:width] for row in rows]
    key_row = _key_row(rows, place)
    keys = rows[key_row][: filled_width(rows[key_row])] if key_row else None
    top, end = place, key_row or place + 1
    # The header grows, upwards first, until it tells the columns apart.
    levels = _levels(rows[top:end], keys)
    while _repeats(levels.flat()) and end - top < _MOST_LEVELS:
        if top and any(rows[top - 1][1:]) and not rows[top - 1][0].startswith("#"):
            top -= 1
        elif not key_row and end + 1 < len(rows) and _is_titles(rows[end][1:]):
            end += 1
        else:
            break
        levels = _levels(rows[top:end], keys)
    if key_row:
        return levels, key_row + 1
    return (levels, end) if end - top > 1 and not _repeats(levels.flat()) else None


def _key_title(titles: Sequence[str]) -> str:
    """Pick a key's title from the cells above it, which may be the levels' own names instead."""
    given = [title for title in titles if title]
    lone = len(given) == 1 and compacted(given[0]) not in SOLVER
    return next((title for title in given if lone or _names_instances(title)), "")


def _leading_gaps(row: Sequence[str]) -> int:
    return next((place for place, cell in enumerate(row) if cell), 0)


def _is_titles(cells: Sequence[str]) -> bool:
    return is_text(cells) and not _has_numbers(cells)


def _lacks_a_title(header: list[str], rows: Cells) -> bool:
    """Tell whether the header is one short, as when R or pandas write the rows' names."""
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False
    names, second = [row[0] for row in rows], [row[1] for row in rows]
    if _repeats(names) or not any(row[-1] for row in rows) or not all(header):
        return False
    return not _names_instances(header[0]) or is_text(second)


def _uncommented(rows: Cells) -> tuple[int, list[str]] | None:
    """Find a header that is the last comment above the numbers, as numpy and gnuplot write it."""
    count = next((place for place, row in enumerate(rows) if not row[0].startswith("#")), 0)
    if not count or not _has_numbers(rows[count]):
        return None
    first, *others = rows[count - 1]
    first = first.lstrip("# ")
    header = [first, *others] if first else others
    return (count - 1, header) if len(header) == len(rows[count]) else None


def below_header(
    rows: Iterator[Row], source: str, delimiter: str, titles: Sequence[str]
) -> TableReader:
    """Find the header, unless `titles` stand in for it."""
    if titles:
        return TableReader(source, list(titles), delimiter, rows)
    first = list(islice(dropwhile(lambda row: not any(row[1]), rows), SAMPLE_ROWS))
    if not first:
        raise InputError(f"{source} is empty. It needs a header and at least one row.")
    cells = [row for _, row in first]
    place = _header_place(cells)
    header = cells[place]
    if delimiter == " " and (found := _uncommented(cells)):
        place, header = found
    body = [row for row in cells[place + 1 :] if any(row)]
    # When pandas prints a table, the rows' title has a line to itself.
    if _lacks_a_title(header, body[1:] if body and len(body[0]) == 1 else body):
        header = cells[place] = ["", *header]
    if several := _header_of_several_rows(cells, place):
        levels, end = several
        return levels.reader(source, delimiter, chain(first[end:], rows))
    reader = TableReader(source, header, delimiter, chain(first[place + 1 :], rows))
    reader.top = first[: place + 1]
    return reader
