"""A table of text cells, whatever form it came in."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from corras_cli.errors import InputError, listed, quoted, raise_all
from corras_cli.io.files import limits

SEPARATOR = "\0"
"""This stands between packed cells. No text that corras reads holds it."""
_SAMPLE_CELLS = 200
"""This many cells of a column are enough to tell what kind of thing it holds."""
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")

Row = tuple[int, list[str]]
"""A row is a line number and the cells there."""


def normalized(name: str) -> str:
    """Spell a title or status without differences that don't count: case, spaces, underscores."""
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def compacted(title: str) -> str:
    """Spell a title as the lists of usual names do: its letters and digits, without a unit."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", title).casefold()


def places_titled(name: str, titles: Sequence[str]) -> list[int]:
    """Find the titles that are this name: exactly or, failing that, but for case and spaces."""
    exact = [place for place, title in enumerate(titles) if title == name]
    return exact or [p for p, title in enumerate(titles) if normalized(title) == normalized(name)]


def filled_width(row: Sequence[str]) -> int:
    """Return a row's width without the empty cells that spreadsheets pad it with."""
    return max((place + 1 for place, cell in enumerate(row) if cell), default=0)


def check_size(source: str, rows: int, columns: int) -> None:
    limits.check(source, columns, limits.COLUMNS, "columns")
    limits.check(source, rows * columns, limits.CELLS, "cells")


class PackedColumns(Sequence[Sequence[str]]):
    """A large table's cells are held as one string per column.

    A string per cell would take ten times the memory, and lie so scattered in it that reading a
    column would mostly wait for the cache.
    """

    def __init__(self, columns: Iterable[Sequence[str]]) -> None:
        self._packed = [SEPARATOR.join(cells) if cells else None for cells in columns]
        self._split = lru_cache(4)(str.split)

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, place: int) -> Sequence[str]:  # type: ignore[override]
        return [] if (text := self._packed[place]) is None else self._split(text, SEPARATOR)

    def first_cells(self, place: int, count: int) -> Sequence[str]:
        return [] if (text := self._packed[place]) is None else text.split(SEPARATOR, count)[:count]


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    delimiter: str = ","
    declared: Mapping[str, str] = field(default_factory=dict)
    """ARFF declares each title as `numbers`, `text`, or `labels` that only look like numbers."""
    problems: list[str] = field(default_factory=list)
    """These are collected while the table is interpreted, and raised together by `check`."""
    row_word: str = "line"
    """Messages call an entry of `lines` by this word."""
    units: Mapping[str, str] = field(default_factory=dict)
    """This maps a title to its column's unit of time, where that is stated outside the title."""
    restarts: Sequence[int] = ()
    """The header is repeated in these lines."""
    top: Sequence[Row] = ()
    """These are the rows above the header, and then the header as it was written."""
    notes: Sequence[str] = ()
    """These tell the user what else the file holds."""

    @classmethod
    def of(
        cls,
        source: str,
        header: list[str],
        columns: Iterable[Sequence[str]],
        lines: Sequence[int],
        row_word: str,
    ) -> "Table":
        """Make a table of cells that haven't passed the checks on a text file, and check them."""
        packed, size = [], 0
        for title, cells in zip(header, columns, strict=True):
            size += sum(map(len, cells))
            limits.check(source, size, limits.TEXT_BYTES, "bytes")
            if _NOT_TEXT.search("".join([title, *cells])):
                raise InputError(
                    f"{source}: the column {quoted(title)} holds a NUL or a broken character. "
                    "Remove it."
                )
            packed.append([SEPARATOR.join(cells)] if cells else [])
        return cls(source, header, PackedColumns(packed), lines, row_word=row_word)

    def require_rows(self) -> None:
        if not (self.lines and self.header):
            raise_all(self.source, self.problems or ["it has a header but no rows."])

    def check(self) -> None:
        raise_all(self.source, self.problems)

    def complain(self, rows: Sequence[int], column: int, remedy: str) -> None:
        """Note one problem for the cells of a column that share a cause."""
        if len(rows):
            cells = dict.fromkeys(self.columns[column][row] for row in rows)
            more = f" (and {len(rows) - 1:,} more {self.row_word}s)" if len(rows) > 1 else ""
            self.problems.append(
                f"{self.row_word} {self.lines[rows[0]]}{more}, column "
                f"{quoted(self.header[column])}: {listed(cells, 4)} {remedy}"
            )

    def matching(self, name: str) -> list[int]:
        return places_titled(name, self.header)

    def matching_any(self, names: Iterable[str]) -> list[int]:
        return [place for name in names for place in self.matching(name)]

    def place(self, name: str, option: str) -> int:
        """Find the one column that an option names."""
        places = self.matching(name)
        if len(places) != 1:
            raise InputError(
                f"{self.source} has {'several columns' if places else 'no column'} named "
                f"{quoted(name)} ({option}). Its columns: {listed(self.header, 20)}."
            )
        return places[0]

    @cached_property
    def _by_title(self) -> dict[str, list[int]]:
        """A wide table asks once for each column, which must not go through all of the titles."""
        places: dict[str, list[int]] = {}
        for place, title in enumerate(self.header):
            places.setdefault(compacted(title), []).append(place)
        return places

    def known(self, names: Iterable[str]) -> list[int]:
        """Find the columns with one of these `compacted` titles, in the order of the names."""
        return [place for name in names for place in self._by_title.get(name, ())]

    def titles(self, places: Iterable[int]) -> list[str]:
        return [self.header[place] for place in places]

    def others(self, places: Iterable[int]) -> list[int]:
        return sorted(set(range(len(self.header))).difference(places))

    def without(self, places: Iterable[int]) -> "Table":
        if len(kept := self.others(places)) == len(self.header):
            return self
        columns = PackedColumns(self.columns[place] for place in kept)
        return replace(self, header=self.titles(kept), columns=columns)

    def with_cells(self, changed: Mapping[int, Sequence[str]]) -> "Table":
        """Return the table with other cells in the columns at these places."""
        columns = [changed.get(place) or self.columns[place] for place in range(len(self.header))]
        return replace(self, columns=columns)

    def sample(self, place: int) -> Sequence[str]:
        """Return a column's first cells, without unpacking the others."""
        if isinstance(self.columns, PackedColumns):
            return self.columns.first_cells(place, _SAMPLE_CELLS)
        return self.columns[place][:_SAMPLE_CELLS]

    def keys(self, places: Sequence[int]) -> Sequence[str]:
        """Return each row's cells in these columns, joined with slashes to one name."""
        if len(places) == 1:
            return self.columns[places[0]]
        parts = zip(*(self.columns[place] for place in places), strict=True)
        return ["/".join(filter(None, cells)) for cells in parts]

    def take(self, rows: Sequence[int]) -> "Table":
        if len(rows) == len(self.lines):
            return self
        columns = PackedColumns([column[row] for row in rows] for column in self.columns)
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def without_rows(self, key: Sequence[int], names: Collection[str]) -> "Table":
        return self.take([row for row, name in enumerate(self.keys(key)) if name not in names])

    def require_distinct_names(self, places: Iterable[int] | None = None) -> None:
        names = Counter(self.header if places is None else self.titles(places))
        if twice := [name for name, count in names.items() if name and count > 1]:
            self.problems.append(f"two columns are named {listed(twice)}. Rename or remove one.")
            self.check()
