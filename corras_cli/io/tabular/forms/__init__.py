"""Every form of table, as the one `Table`. A form's libraries are imported when it comes up."""

import io
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from corras_cli.errors import InputError
from corras_cli.io.files import limits
from corras_cli.io.files.compressed import content_name, is_archive, suffix_of, without_compression
from corras_cli.io.files.text import STDIN, read_lines, read_text, reading, source_name
from corras_cli.io.tabular.forms import json_text
from corras_cli.io.tabular.forms.delimited import split_stream, split_table
from corras_cli.io.tabular.forms.headers import Framing
from corras_cli.io.tabular.reader import TableReader
from corras_cli.io.tabular.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

_DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".md", ".org")
_FENCE = "```"
"""This stands around a table that was copied out of Markdown."""
_JSON_LINES = (".jsonl", ".ndjson")
_PARQUET = (".parquet", ".pq")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (*_DELIMITED, ".arff", ".json", *_JSON_LINES, *_PARQUET, *_WORKBOOKS)
CHUNK_CELLS = 200_000
_NO_FRAMING = Framing()


def is_frame(source: Any) -> "TypeGuard[DataFrame]":
    """Tell whether this is a DataFrame, without importing pandas."""
    return isinstance(source, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def _without_sheet(path: Path) -> tuple[Path, str | None]:
    """Split book.xlsx#runs into the file book.xlsx and the sheet `runs`."""
    name, mark, sheet = path.name.partition("#")
    if mark and name.lower().endswith(_WORKBOOKS):
        return path.with_name(name), sheet
    return path, None


def is_table_name(path: Path) -> bool:
    path, _ = _without_sheet(path)
    return path == STDIN or is_archive(path) or f".{suffix_of(path.name)}" in TABLE_SUFFIXES


def is_partitioned(path: Path) -> bool:
    """Tell whether a directory is one Parquet table, as pandas, Spark and DuckDB write it."""
    return path.is_dir() and (path.suffix.lower() in _PARQUET or any(path.glob("*=*/**/*.parquet")))


def is_scenario_directory(source: object) -> bool:
    """Tell whether this is a directory that isn't a table, and so is meant as an ASlib scenario."""
    path = Path(source) if isinstance(source, os.PathLike | str) else None
    return bool(path and path.is_dir() and not is_partitioned(path))


def table_name(path: Path) -> str:
    """Return the file's name without the suffixes that say what form it has."""
    path, sheet = _without_sheet(path)
    path = Path(without_compression(path.name))
    while path.suffix.lower() in (*TABLE_SUFFIXES, ".txt", ".dat", ".out", ".log", ".zip", ".tar"):
        path = path.with_suffix("")
    return sheet or path.name


def _refuse_framing(framing: Framing, source: object) -> None:
    if framing != _NO_FRAMING:
        raise InputError(
            f"{source} has no lines for `skip`, `comment` or `titles`. Leave those out."
        )


def _from_lines(
    lines: Iterator[str], source: str, expected: Collection[str], titles: Sequence[str] = ()
) -> Table | TableReader:
    start = []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    if start and start[-1].startswith(_FENCE):
        unfenced = ("\n" if line.startswith(_FENCE) else line for line in chain(start, lines))
        return _from_lines(unfenced, source, expected, titles)
    if start and json_text.is_json_start(start[-1]) and not titles:
        return json_text.from_lines(chain(start, lines), source, expected)
    return split_table(chain(start, lines), source, titles)


def _open(
    path: Path, encoding: str, expected: Collection[str] = (), framing: Framing = _NO_FRAMING
) -> Table | TableReader:
    path, sheet = _without_sheet(path)
    with reading(path):
        name = content_name(path)
    suffix = ".parquet" if is_partitioned(path) else name.suffix.lower()
    if suffix in (*_PARQUET, ".arff", ".json"):
        _refuse_framing(framing, path)
    if suffix in _PARQUET:
        from corras_cli.io.tabular.forms.frames import read_parquet

        return read_parquet(path)
    if suffix in _WORKBOOKS:
        from corras_cli.io.tabular.forms.workbooks import read_workbook

        return read_workbook(path, sheet, framing)
    if suffix == ".arff":
        from corras_cli.io.aslib.arff import read_arff

        return read_arff(path, encoding)
    if suffix == ".json" or name.name == "properties":
        # A whole document is often one line, longer than any table's.
        text = read_text(path, encoding, limits.JSON_TABLE_BYTES)
        return json_text.from_lines(io.StringIO(text), str(path), expected)
    lines = read_lines(path, encoding)
    if framing != _NO_FRAMING:
        # A blank line takes each one's place, so that the others keep their numbers.
        lines = ("\n" if framing.passes_over(n, line) else line for n, line in enumerate(lines, 1))
    return _from_lines(lines, source_name(path), expected, framing.titles)


def read_source(
    source: "os.PathLike[str] | str | DataFrame",
    encoding: str = "utf-8",
    label: str = "DataFrame",
    framing: Framing = _NO_FRAMING,
) -> Table:
    """Read the whole of a file or a DataFrame. Messages call a DataFrame by its `label`."""
    if isinstance(source, os.PathLike | str):
        table = _open(Path(source), encoding, (), framing)
        table = table if isinstance(table, Table) else table.whole()
    else:
        from corras_cli.io.tabular.forms.frames import frame_table

        _refuse_framing(framing, label)
        table = frame_table(source, label)
    table.require_rows()
    return table


def read_pieces(path: Path, encoding: str, expected: Collection[str] = ()) -> Iterator[Table]:
    """Yield a table in pieces of bounded size, where its form allows. The first may be empty.

    A directory is an ASlib scenario, and stands for its features. `expected` are names of columns.
    """
    if is_scenario_directory(path):
        path /= "feature_values.arff"
    table = _open(path, encoding, expected)
    if isinstance(table, Table):
        yield table
        return
    chunks = table.chunks(CHUNK_CELLS // len(table.header) + 1)
    yield next(chunks, None) or table.table([])
    yield from chunks


def parse_table(text: str, source: str) -> Table:
    """Read what a program printed, which is delimited text or JSON."""
    table = _from_lines(io.StringIO(text, newline=""), source, ())
    return table if isinstance(table, Table) else table.table(table.rows)


def open_stream(path: Path, encoding: str = "utf-8") -> TableReader:
    """Open a table to read without looking ahead: a header and then rows, or JSON Lines."""
    lines = enumerate(read_lines(path, encoding, errors="replace"), 1)
    first = next(((number, line) for number, line in lines if line.strip()), (0, ""))
    split = json_text.split_stream if json_text.is_json_start(first[1]) else split_stream
    return split(first, lines, source_name(path))
