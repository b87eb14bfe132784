"""JSON and JSON Lines. Numbers stay the text that they were written as."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, dropwhile
from typing import Any

from corras_cli.errors import InputError, listed
from corras_cli.io.files import limits
from corras_cli.io.tabular.columns import INSTANCE, SOLVER, VAGUE
from corras_cli.io.tabular.reader import TableReader
from corras_cli.io.tabular.table import Row, Table, check_size, compacted

_START = re.compile(r'\s*+(\{\s*+("|$)|\[\s*+([{\[]|$))')
_REMEDY = 'Save it as a list of records, as pandas\' to_json(orient="records") does.'
_PARALLEL_ARRAYS = """\
{} holds lists that belong together only by position ({}), so it has no rows and columns.
Make a table of it with pandas, with your keys in place of these:
    data = json.load(open("results.json"))
    table = pandas.DataFrame(data["times"], index=data["solvers"], columns=data["instances"])
    table.T.to_csv("runs.csv")
If another list has the statuses, first write "FAILED" in place of each failed run's time."""
_SURE_NAMES = set(INSTANCE) - set(VAGUE)
"""These surely name instances. Records often have a `name` or `id` of another sort."""
_MOST_DEPTH = 8
"""Objects that are nested deeper stay one cell."""

Record = Mapping[str, Any]


def is_json_start(line: str) -> bool:
    return bool(_START.match(line))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        twice = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
        raise ValueError(f"an object has the key {listed(twice)} twice")
    return found


_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object
)


def _decoded(text: str, place: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON: {error}. Is it cut short?") from None


def _whole_value(line: str) -> Any:
    """Decode a line, or return None if it isn't JSON by itself."""
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " ".join(value)
    return "" if value is None else json.dumps(value)


def _leaves(record: Record, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    for key, value in record.items():
        if isinstance(value, dict) and len(above) < _MOST_DEPTH:
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key), _cell(value)


def _titles(paths: Collection[tuple[str, ...]]) -> list[str]:
    """Title each nested value by its own key, or by all of its keys where that could mislead."""
    uses = Counter(path[-1] for path in paths)
    # In a run's record, details are often listed under the names of solvers.
    of_runs = _names_any((path[0] for path in paths if len(path) == 1), SOLVER)
    return [("/".join(p) if of_runs or uses[p[-1]] > 1 else p[-1]).strip() for p in paths]


def _from_records(records: Iterable[tuple[int, Any]], source: str, row_word: str) -> Table:
    columns: dict[tuple[str, ...], list[str]] = {}
    lines: list[int] = []
    for line, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{source}, {row_word} {line}: it is no JSON object. {_REMEDY}")
        for path, cell in _leaves(record):
            if (column := columns.get(path)) is None:
                check_size(source, len(lines) + 1, len(columns) + 1)
                column = columns[path] = []
            if len(column) < len(lines):
                column += [""] * (len(lines) - len(column))
            column.append(cell)
        lines.append(line)
        check_size(source, len(lines), len(columns))
    full = (column + [""] * (len(lines) - len(column)) for column in columns.values())
    return Table.of(source, _titles(columns), full, lines, row_word)


def _names_any(keys: Iterable[str], names: Collection[str]) -> bool:
    return any(compacted(key) in names for key in keys)


def _nested_records(document: Record, source: str, expected: Collection[str]) -> Iterable[Record]:
    """Read objects within an object as a row each or, as pandas writes them, a column each."""
    inner = dict.fromkeys(chain.from_iterable(document.values()))
    check_size(source, max(len(inner), len(document)), min(len(inner), len(document)))
    if _names_any(inner, _SURE_NAMES):
        return document.values()
    if _names_any(document, INSTANCE) or any(name in document for name in expected):
        by_column = True
    elif _names_any(inner, (*SOLVER, "time", "runtime")) or any(name in inner for name in expected):
        by_column = False
    elif max(len(inner), len(document)) >= 2 * min(len(inner), len(document)):
        by_column = len(inner) > len(document) > 1
    else:
        raise InputError(
            f"{source}: it is unclear whether {listed(document, 3)} or {listed(inner, 3)} are the "
            f"instances. {_REMEDY}"
        )
    if not by_column:
        return ({"": name, **record} for name, record in document.items())
    return ({"": row} | {name: cells.get(row) for name, cells in document.items()} for row in inner)


def _zipped(header: Sequence[Any], rows: Iterable[Any], source: str) -> Iterator[Record]:
    titles = list(map(_cell, header))
    try:
        for row in rows:
            yield _object(list(zip(titles, row, strict=True)))
    except (TypeError, ValueError):
        raise InputError(f"{source}: its lists don't make a table. {_REMEDY}") from None


def _records(document: Any, source: str, expected: Collection[str]) -> Iterable[Any]:
    match document:
        case [list() as header, *rows]:
            return _zipped(header, rows, source)
        case list():
            return document
        case {"columns": list() as header, "data": list() as rows}:
            records = _zipped(header, rows, source)
            names = document.get("index")
            if not isinstance(names, list) or len(names) != len(rows):
                return records
            return ({"": name, **record} for name, record in zip(names, records, strict=True))
        case dict() if document:
            return _object_records(document, source, expected)
    raise _no_table(source)


def _object_records(document: Record, source: str, expected: Collection[str]) -> Iterable[Any]:
    """Find an object's records: in its one list of them, its columns, its objects, or itself."""
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list)]
    tables = [value for value in lists if value and isinstance(value[0], dict)]
    if len(tables) > 1:
        raise _no_table(source)
    if tables:
        return tables[0]
    is_flat = not any(own and isinstance(own[0], list) for own in lists)
    if is_flat and len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return _zipped(list(document), zip(*lists, strict=True), source)
    for inner in (document, *(value for value in values if isinstance(value, dict))):
        arrays = [key for key, value in inner.items() if isinstance(value, list)]
        if 2 * len(arrays) > len(inner):
            raise InputError(_PARALLEL_ARRAYS.format(source, listed(arrays)))
    if all(isinstance(value, dict) for value in values):
        return _nested_records(document, source, expected)
    return [document]


def _no_table(source: str) -> InputError:
    return InputError(f"{source} is JSON, but not one table. {_REMEDY}")


def from_lines(lines: Iterable[str], source: str, expected: Collection[str]) -> Table:
    """Read JSON Lines if the first line is a whole value and more follow, or else one document."""
    numbered = dropwhile(lambda pair: not pair[1].strip(), enumerate(lines, 1))
    number, first = next(numbered, (1, ""))
    if (document := _whole_value(first)) is None:
        # The blank lines stay, so that an error names the right line.
        parts, size = ["\n" * (number - 1), first], 0
        for _, line in numbered:
            parts.append(line)
            size += len(line)
            limits.check(source, size, limits.JSON_TABLE_BYTES, "bytes")
        document = _decoded("".join(parts), source)
    else:
        rest = ((n, _decoded(line, f"{source}, line {n},")) for n, line in numbered if line.strip())
        if second := next(rest, None):
            return _from_records(chain([(number, document), second], rest), source, "line")
    records = _records(document, source, expected)
    table = _from_records(enumerate(records, 1), source, "record")
    if isinstance(records, list) and isinstance(document, dict) and records[0] is not document:
        unused = [k for k, v in document.items() if isinstance(v, dict | list) and v is not records]
        if unused:
            return replace(table, notes=[f"{source}: {listed(unused)} is no part of the table."])
    return table


def split_stream(
    first: tuple[int, str], lines: Iterator[tuple[int, str]], source: str
) -> TableReader:
    """Read a record per line. The first record's keys are the header."""

    def cells(line: str) -> dict[tuple[str, ...], str] | None:
        record = _whole_value(line)
        return dict(_leaves(record)) if isinstance(record, dict) else None

    if not (paths := cells(first[1])):
        raise InputError(f"{source}, line {first[0]}: a stream needs a whole JSON object per line.")

    def rows() -> Iterator[Row]:
        for number, line in chain([first], lines):
            found = cells(line)
            yield number, [] if found is None else [found.get(path, "") for path in paths]

    return TableReader(source, _titles(paths), ",", rows())
