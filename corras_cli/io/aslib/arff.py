"""ARFF, the format of ASlib's tables."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path

from corras_cli.errors import InputError, quoted, raise_all
from corras_cli.io.files import limits
from corras_cli.io.files.text import read_text
from corras_cli.io.tabular.table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = rf"""{_QUOTED}|(?!['"])[^,]*+"""
_CELL = re.compile(rf"\s*+({_VALUE})\s*+(,|$)")
_SPARSE_CELL = re.compile(rf"\s*+(\d{{1,9}}\s++(?:{_VALUE}))\s*+(,|$)")
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(.+)", re.IGNORECASE)
_UNCOMMENTED = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]++")
_WEIGHT = re.compile(r"[,\s]\s*+\{\s*+[-+\d.eE]++\s*+\}$")
_LABEL = re.compile(r"[-+]?\d*\.?\d+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_UNESCAPES = str.maketrans({"\\": r"\\", "'": r"\'"} | {v: f"\\{k}" for k, v in _ESCAPES.items()})


def _unquote(cell: str) -> str:
    if not cell.startswith(("'", '"')):
        return cell.strip()
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1])


def _tokens(text: str, pattern: re.Pattern[str]) -> list[str]:
    tokens, position = [], 0
    while match := pattern.match(text, position):
        tokens.append(match[1])
        if not match[2]:
            return tokens
        position = match.end()
    raise ValueError("has a quote or brace that doesn't close where its value ends")


def _uncommented(line: str) -> str:
    match = _UNCOMMENTED.match(line) if "%" in line else None
    return match[0].rstrip() if match else line


def _dense(line: str) -> list[str]:
    # Only the part up to the last quote needs the slow pattern: often just a name.
    end = line.find(",", max(line.rfind("'"), line.rfind('"'), 0))
    head, rest = (line, []) if end < 0 else (line[:end], line[end + 1 :].split(","))
    return [*map(_unquote, _tokens(head, _CELL)), *map(str.strip, rest)]


def _cells(whole: str, zeros: Sequence[str]) -> list[str]:
    line = _uncommented(whole)
    # A row's weight says how often it counts in learning, and each run counts once here.
    line = _WEIGHT.sub("", line).rstrip(", \t") if line.endswith("}") else line
    if line.startswith("{") and line.endswith("}"):
        return _sparse(line, zeros)
    words = _WORD.findall(line) if "\t" in line or "," not in line else []
    if len(words) == len(zeros) and ",," not in line and all(map(_is_whole, words)):
        return list(map(_unquote, words))
    row = _dense(line)
    # Published files leave out the quotes around a name such as a%20b.
    if len(row) < len(zeros) and whole.startswith(f"{line}%") and not line.endswith(","):
        return _dense(whole)
    return row


def _is_whole(word: str) -> bool:
    return word[0] not in "'\"" or (len(word) > 1 and word[-1] == word[0])


def _sparse(line: str, zeros: Sequence[str]) -> list[str]:
    row = list(zeros)
    for token in _tokens(line[1:-1], _SPARSE_CELL) if line[1:-1].strip() else ():
        place, *value = token.split(None, 1)
        if int(place) >= len(row) or not value:
            raise ValueError(f"has no value, or no attribute, for the index {place}")
        row[int(place)] = _unquote(value[0])
    return row


def _filled(lines: Iterable[str], start: int) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, lines), start)
    return ((number, line) for number, line in stripped if line and line[0] != "%")


def _data(
    path: Path, lines: list[str], start: int, zeros: Sequence[str]
) -> tuple[Sequence[int], list[str]]:
    """Return the rows' line numbers, and all of their cells in one list."""
    while lines and lines[-1].strip()[:1] in ("", "%"):
        lines.pop()
    width, joined = len(zeros), ",".join(lines)
    # Most files have bare values and nothing else, which one split takes apart.
    bare = all(lines) and not any(mark in joined for mark in "'\"{% \t")
    if bare and set(map(str.count, lines, repeat(","))) == {width - 1}:
        return range(start, start + len(lines)), joined.split(",")
    numbers, cells, problems = [], [], []
    for number, line in _filled(lines, start):
        try:
            if len(row := _cells(line, zeros)) != width:
                raise ValueError(f"has {len(row)} values for {width} attributes")
        except ValueError as error:
            problems.append(f"line {number} {error}. Mend or remove the line.")
            continue
        numbers.append(number)
        cells += row
        limits.check(path, len(cells), limits.CELLS, "cells")
    raise_all(str(path), problems)
    return numbers, cells


def _holds(kind: str) -> str:
    """Say what an attribute of this type holds, in the words of `Table.declared`."""
    labels = _WORD.findall(kind.strip("{}")) if kind.startswith("{") else []
    # Two labels sort the instances in the same way as the two numbers do.
    if len(labels) > 2 and all(_LABEL.fullmatch(_unquote(label)) for label in labels):
        return "labels"
    return "numbers" if kind.lower().startswith(("numeric", "real", "integer")) else "text"


def _zero(kind: str) -> str:
    """Return the value that a sparse row leaves out, which is 0 or the first label."""
    first = kind.startswith("{") and _CELL.match(kind.rstrip("}"), 1)
    return _unquote(first[1]) if first else "0"


def _header(path: Path, lines: list[str]) -> tuple[list[tuple[str, str]], int]:
    """Return each attribute's name and type, and the number of the @data line."""
    attributes: list[tuple[str, str]] = []
    for number, line in _filled(lines, 1):
        if line.lower().startswith("@data"):
            return attributes, number
        if match := _ATTRIBUTE.match(_uncommented(line)) or _ATTRIBUTE.match(line):
            attributes.append((_unquote(match[1]), match[2]))
        elif not line.lower().startswith("@relation"):
            raise InputError(
                f"{path}, line {number}: expected @relation, @attribute NAME TYPE or @data, "
                f"and found {quoted(line)}."
            )
    raise InputError(f"{path} has no @data line. It is cut short, or not an ARFF file.")


def read_arff(path: Path, encoding: str = "utf-8") -> Table:
    """Read the cells as text. Their types follow from their use, as they do for any table."""
    lines = read_text(path, encoding).split("\n")
    attributes, end = _header(path, lines)
    if not 0 < len(attributes) <= limits.COLUMNS:
        raise InputError(f"{path} must declare between 1 and {limits.COLUMNS:,} attributes.")
    names, kinds = zip(*attributes, strict=True)
    numbers, cells = _data(path, lines[end:], end + 1, list(map(_zero, kinds)))
    columns = [cells[place :: len(names)] for place in range(len(names))]
    declared = {name: _holds(kind) for name, kind in attributes}
    table = Table(str(path), list(names), columns, numbers, declared=declared)
    table.require_distinct_names()
    return table


def _written(value: str | float) -> str:
    if not isinstance(value, str):
        return "?" if math.isnan(value) else repr(value)
    return value if re.fullmatch(r"[\w./+-]+", value) else f"'{value.translate(_UNESCAPES)}'"


def format_arff(
    relation: str,
    attributes: Iterable[tuple[str, str | Sequence[str]]],
    rows: Iterable[Iterable[str | float]],
) -> str:
    """Write an ARFF file's text. An attribute's type is STRING, NUMERIC or a list of labels."""
    lines = [f"@RELATION {_written(relation)}", ""]
    for name, kind in attributes:
        declared = kind if isinstance(kind, str) else f"{{{','.join(map(_written, kind))}}}"
        lines.append(f"@ATTRIBUTE {_written(name)} {declared}")
    lines += ["", "@DATA", *(",".join(map(_written, row)) for row in rows), ""]
    return "\n".join(lines)
