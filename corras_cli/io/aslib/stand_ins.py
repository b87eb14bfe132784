"""The cells that ASlib has no way to write, such as a wrong answer or a run that wasn't made.

Each gets a value that ASlib's tools accept, and a line in stand_ins.arff, which they don't read.
"""

from collections.abc import Iterable
from typing import NamedTuple

from corras_cli.io.tabular.table import Table

FILE = "stand_ins.arff"
KEY_NAMES = ("instance_id", "repetition", "algorithm")


class StandIn(NamedTuple):
    instance_id: str
    repetition: str
    algorithm: str
    """This is empty where the cell is a feature's."""
    attribute: str
    written: str
    meant: str


def restored(table: Table, stand_ins: Table | None) -> Table:
    """Return the table as it was meant. A cell that someone has since changed stays as it is."""
    if stand_ins is None or not stand_ins.lines:
        return table
    row_of = {key: row for row, key in enumerate(_keys(table))}
    place_of = {name: place for place, name in enumerate(table.header)}
    fields = (stand_ins.columns[stand_ins.place(name, FILE)] for name in StandIn._fields)
    changed: dict[int, list[str]] = {}
    for entry in map(StandIn._make, zip(*fields, strict=True)):
        row = row_of.get((entry.instance_id, entry.repetition, entry.algorithm))
        place = place_of.get(entry.attribute)
        if row is not None and place is not None and table.columns[place][row] == entry.written:
            if place not in changed:
                changed[place] = list(table.columns[place])
            changed[place][row] = entry.meant
    return table.with_cells(changed) if changed else table


def _keys(table: Table) -> Iterable[tuple[str, ...]]:
    blank = [""] * len(table.lines)
    places = (table.matching(name) for name in KEY_NAMES)
    return zip(*(table.columns[found[0]] if found else blank for found in places), strict=True)
