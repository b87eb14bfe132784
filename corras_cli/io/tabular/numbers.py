"""Cells of text as numbers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.io.tabular.statuses import failure_of
from corras_cli.io.tabular.table import Table

GAPS = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "+nan", "null", "none"})
DASHES = ("-", "--")

_NAN = dict.fromkeys(GAPS, "nan")
_EXPONENT = r"([eE][-+]?\d+)?"
_POINT = re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}")
_COMMA = re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d*)?|,\d+){_EXPONENT}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(\D|$))")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_LEAST_GROUPED = 1000
"""No smaller number has a thousands separator."""


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Array
    """A gap or a word is NaN."""
    words: dict[int, str]
    """This maps a row to its text, for the cells that are neither numbers nor gaps."""

    @property
    def count(self) -> int:
        return int((~np.isnan(self.values)).sum())


class _Marks(NamedTuple):
    """These are the decimal marks that a table shows. With both or neither, 1,234 is unclear."""

    point: bool
    comma: bool


_BothValues = Mapping[str, tuple[float | None, float | None]]


def is_gap(cell: str) -> bool:
    return cell.casefold() in GAPS


def _both_values(cell: str) -> tuple[float | None, float | None]:
    """Return the cell's value if the decimal mark is a point, and its value if it is a comma."""
    cell = _SPACED_THOUSANDS.sub("", cell).replace("−", "-").replace("∞", "inf")
    if _INFINITY.fullmatch(cell):
        return float(cell), float(cell)
    return (
        float(cell.replace(",", "")) if _POINT.fullmatch(cell) else None,
        float(cell.replace(".", "").replace(",", ".")) if _COMMA.fullmatch(cell) else None,
    )


def _plain_numbers(cells: Sequence[str]) -> Numbers | None:
    """Read the usual case fast: Python's own numbers, among words. Otherwise return None."""
    # float() would take the underscore in a name such as 25_04 for a separator.
    for texts in () if "_" in "".join(cells) else (cells, map(_NAN.get, cells, cells)):
        with suppress(ValueError):
            return Numbers(np.fromiter(map(float, texts), float, len(cells)), {})
    values: list[float] = []
    words = {}
    for row, cell in enumerate(cells):
        try:
            values.append(np.nan if cell in GAPS else float(cell.replace("_", "x")))
        except ValueError:
            values.append(np.nan)
            if not is_gap(cell):
                words[row] = cell
    if any(_both_values(word) != (None, None) for word in set(words.values())):
        return None
    return Numbers(np.array(values), words)


def _marks(cells: Iterable[str]) -> _Marks:
    """Tell whether any cell can only have a decimal point, and any only a decimal comma."""
    parsed = [_both_values(cell) for cell in cells if "," in cell or "." in cell]
    return _Marks(
        any(comma is None and point is not None for point, comma in parsed),
        any(point is None and comma is not None for point, comma in parsed),
    )


def _may_be_grouped(table: Table, places: Sequence[int]) -> bool:
    """Tell whether there are points in these columns, and each could separate thousands."""
    dotted = (cell for place in places for cell in table.columns[place] if "." in cell)
    return all(_GROUPED.fullmatch(cell) for cell in chain([next(dotted, "")], dotted))


def _shown_marks(table: Table, places: Sequence[int], parsed: _BothValues) -> _Marks:
    marks = _marks(parsed)
    if any(marks) or all(point == comma for point, comma in parsed.values()):
        return marks
    # The whole table counts, so that it doesn't matter which of its columns are read.
    return _marks({cell for place in table.others(places) for cell in table.columns[place]})


def _by_marks(table: Table, place: int, parsed: _BothValues, marks: _Marks) -> Numbers:
    values: list[float | None] = []
    words, unclear = {}, []
    for row, cell in enumerate(table.columns[place]):
        point, comma = parsed[cell]
        if point is None or comma is None:
            values.append(comma if point is None else point)
            if point is None and comma is None and not is_gap(cell):
                words[row] = cell
        else:
            values.append(comma if marks.comma else point)
            if point != comma and marks.point == marks.comma:
                unclear.append(row)
    table.complain(
        unclear,
        place,
        "may hold a decimal mark or a thousands separator. Save the numbers with a decimal "
        "point and no separators, and with commas between the cells.",
    )
    return Numbers(np.array(values, float), words)


def read_numbers(
    table: Table, places: Sequence[int], ceiling: float | None = None
) -> list[Numbers]:
    """Read columns together, since one cell such as 0,5 settles what 1,234 means in another.

    Where nothing else does, a `ceiling` on the usual values settles what 2.500 means.
    """
    plain = [_plain_numbers(table.columns[place]) for place in places]
    if all(plain) and (table.delimiter == "," or not _may_be_grouped(table, places)):
        return [column for column in plain if column]
    parsed = {cell: _both_values(cell) for place in places for cell in set(table.columns[place])}
    marks = _shown_marks(table, places, parsed)
    if not any(marks):
        # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
        semicolons = table.delimiter == ";"
        if all(plain):
            small = (ceiling or np.inf) <= _LEAST_GROUPED
            marks = _Marks(point=small or not semicolons, comma=False)
        else:
            marks = _Marks(point=False, comma=semicolons)
    return [_by_marks(table, place, parsed, marks) for place in places]


def number_of(cell: str) -> float | None:
    """Return a lone cell's value, with whichever decimal mark fits."""
    if cell.replace(".", "", 1).isdecimal():
        return float(cell)
    point, comma = _both_values(cell)
    return comma if point is None else point


def is_word(cell: str) -> bool:
    """Tell whether a cell is neither a number, nor a gap, nor the mark of a failed run."""
    return not is_gap(cell) and number_of(cell) is None and not failure_of(cell)


def is_text(cells: Iterable[str]) -> bool:
    return any(map(is_word, set(cells)))
