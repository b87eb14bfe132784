"""Rows of cells as they arrive, gathered into a `Table` or into pieces of one."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from corras_cli.io.tabular.table import (
    SEPARATOR,
    PackedColumns,
    Row,
    Table,
    check_size,
    filled_width,
)

_GUARDED = ("'=", "'+", "'-", "'@")
"""An apostrophe keeps a spreadsheet from taking a name such as -O3 for a formula."""
_PACKED_CELLS, _LEAST_ROWS = 20_000, 8
"""So many cells are packed at a time, and a few rows more, since a table may be very wide."""


class TableReader:
    """This is a table whose header has been read, and whose rows are still to come."""

    def __init__(self, source: str, header: list[str], delimiter: str, rows: Iterator[Row]) -> None:
        check_size(source, 0, len(header))
        self.source, self.delimiter = source, delimiter
        self.header = _unguarded(header[: filled_width(header)])
        self.top: Sequence[Row] = ()
        self.restarts: list[int] = []
        self.rows = self._without_header(header, rows)

    def _without_header(self, header: list[str], rows: Iterator[Row]) -> Iterator[Row]:
        """Pass over the header where it comes again, as in files joined end to end."""
        for row in rows:
            if row[1] == header:
                self.restarts.append(row[0])
            else:
                yield row

    def table(self, rows: Iterable[Row]) -> Table:
        width = len(self.header)
        lines, cells, problems = [], [], []
        for line, row in rows:
            if len(row) != width:
                if len(row) < width or any(row[width:]):
                    problems.append(
                        f"line {line} has {len(row)} cells, and the header has {width}. Complete "
                        f"the line, or quote any cell that holds {self.delimiter!r}."
                    )
                    continue
                row = row[:width]
            lines.append(line)
            cells += row
        cells = _unguarded(cells)
        columns = [cells[place::width] for place in range(width)]
        return Table(self.source, self.header, columns, lines, self.delimiter, problems=problems)

    def chunks(self, size: int) -> Iterator[Table]:
        while rows := list(islice(self.rows, size)):
            yield self.table(rows)

    def whole(self) -> Table:
        self.rows = (row for row in self.rows if any(row[1]))
        blocks, lines, problems = [], array("q"), []
        for chunk in self.chunks(_PACKED_CELLS // len(self.header) + _LEAST_ROWS):
            if chunk.lines:
                blocks.append(list(map(SEPARATOR.join, chunk.columns)))
            lines.extend(chunk.lines)
            problems += chunk.problems
            check_size(self.source, len(lines), len(self.header))
        columns = PackedColumns(zip(*blocks, strict=True))
        table = Table(self.source, self.header, columns, lines, self.delimiter, problems=problems)
        return replace(table, top=self.top, restarts=self.restarts)


def _unguarded(cells: list[str]) -> list[str]:
    if "'" not in "".join(cells):
        return cells
    return [cell[1:] if cell.startswith(_GUARDED) else cell for cell in cells]
