"""Whether a table is the right way up: with a header, and with the instances in its rows."""

import json
from dataclasses import replace

from corras_cli.errors import InputError, listed
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.points import OpenPoints, commonest, option
from corras_cli.io.readings.proposal import is_measured
from corras_cli.io.tabular import columns
from corras_cli.io.tabular.numbers import is_text, is_word, number_of
from corras_cli.io.tabular.summaries import LEAST_VALUES
from corras_cli.io.tabular.table import PackedColumns, Table


def lacks_header(table: Table) -> bool:
    """Tell whether the first row has numbers, and nothing to show that it is a header."""
    if not (table.top and table.header[0]) or table.known(columns.INSTANCE + columns.SOLVER):
        return False
    has_numbers = any(number_of(title) is not None for title in table.header)
    words = (place for place, title in enumerate(table.header) if is_word(title))
    return has_numbers and not any(is_measured(table, place) for place in words)


def ask_for_header(table: Table, points: OpenPoints) -> None:
    *above, (line, _) = table.top
    marks = "".join({row[0][:1] for _, row in above})
    is_comment = len(marks) == 1 and not marks.isalnum()
    framing = f"comment: {json.dumps(marks)}" if is_comment else f"skip: {line - 1}"
    cells = zip(table.header, table.columns, strict=True)
    points.add(
        table.source,
        f"its first row, in line {line}, looks like data. If it is the header, name the instances' "
        "column with --instance-column. If not, say what the columns are in a reading:",
        framing if above else "",
        "titles:  # instance, solver, time, status, or any other, with `solved_if` for its values",
        *(f"  - TITLE  # {commonest([first, *others])}" for first, others in cells),
    )


def _looks_transposed(table: Table) -> bool:
    header, names = table.header[1:], table.columns[0]
    if len(header) < 2 or not (is_measured(table, 1) and is_measured(table, 2)):
        return False
    if len(set(names)) < len(names) or not is_text(names) or columns.are_files(names):
        return False
    if 0 in table.known(columns.SOLVER):
        is_long = any(titles.means(title, titles.TIME, titles.SCORE) for title in header)
        return not (is_long or table.known(columns.INSTANCE))
    if 0 in table.known(set(columns.INSTANCE) - set(columns.VAGUE)):
        return columns.are_files(header) and len(header) > len(names)
    return columns.are_files(header) or len(header) > max(LEAST_VALUES, 2 * len(names))


def upright(table: Table, transposed: bool, is_keyed: bool, points: OpenPoints) -> Table:
    """Turn a table that has a row per solver. One that only seems to is an open point."""
    if not transposed:
        if is_keyed or not _looks_transposed(table):
            return table
        points.add(
            table.source,
            f"it seems to have a row per solver ({listed(table.columns[0], 3)}) and a column per "
            f"instance ({listed(table.header[1:], 3)}).",
            "If so: --transposed",
            f"If each row is an instance: {option('--instance-column', table.header[0])}",
        )
    if not (rest := [table.columns[place] for place in table.others([0])]):
        raise InputError(f"{table.source} has only one column. Leave out --transposed.")
    turned = PackedColumns([table.header[1:], *zip(*rest, strict=True)])
    header = ["instance", *table.columns[0]]
    # So far only durations have a unit, and they are read as seconds.
    units = dict.fromkeys(header, "s") if set(table.units) == set(table.header[1:]) else {}
    return replace(table, header=header, columns=turned, lines=[1] * len(rest), units=units)
