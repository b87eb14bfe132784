"""Weighted graphs in the DIMACS and METIS formats."""

from collections.abc import Iterator
from itertools import chain, dropwhile
from pathlib import Path

import numpy as np

from corras_cli.core.theory.independent_set import Graph
from corras_cli.errors import InputError, quoted
from corras_cli.io.files import limits
from corras_cli.io.files.text import read_lines

Lines = Iterator[tuple[int, list[str]]]


class _LineError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def _whole(word: str, line: int, low: int, high: int, what: str) -> int:
    if not (word.isdecimal() and len(word) < 12 and low <= int(word) <= high):
        raise _LineError(line, f"{what} must be from {low} to {high:,}, not {quoted(word)}.")
    return int(word)


def _weight(word: str, line: int) -> float:
    try:
        if 0 <= float(word) < 1e100:
            return float(word)
    except ValueError:
        pass
    raise _LineError(line, f"a weight must be a number of 0 or more, not {quoted(word)}.")


def _sizes(words: list[str], line: int) -> tuple[int, int]:
    vertices = _whole(words[0], line, 1, limits.VERTICES, "the number of vertices")
    return vertices, _whole(words[1], line, 0, limits.CELLS, "the number of edges")


def _graph(weights: list[float], ends: list[int], stated: int, line: int) -> Graph:
    pairs = np.sort(np.array(ends, np.int64).reshape(-1, 2) - 1, 1)
    # Each pair as one number, which is far quicker to make unique than rows.
    edges = np.column_stack(np.divmod(np.unique(pairs @ [len(weights), 1]), len(weights)))
    # Published files count an edge once or, where they list both directions, sometimes twice.
    if stated not in (len(edges), len(pairs)):
        raise _LineError(
            line, f"it states {stated:,} edges, and the file has {len(edges):,}. Is it cut short?"
        )
    return Graph(np.array(weights), edges)


def _edge(first: int, word: str, line: int, vertices: int) -> tuple[int, int]:
    second = _whole(word, line, 1, vertices, "a vertex")
    if first == second:
        raise _LineError(line, f"vertex {first} has an edge to itself. Remove the loop.")
    return first, second


def _edges_and_weights(lines: Lines) -> Lines:
    """Skip comments, and the `d`, `v` and `x` lines that record how the graph was made."""
    geometric = False
    points: list[tuple[int, bool]] = []
    for line, words in lines:
        if not words or words[0].startswith("c") or words[0] == "x":
            continue
        geometric |= words[0] == "d"
        if words[0] == "v":
            points.append((line, len(words) == 3 and words[1] == str(len(points) + 1)))
        elif words[0] != "d":
            yield line, words
    # Some collections write their weights so, and those must not be passed over.
    if len(points) > 1 and not geometric and all(numbered for _, numbered in points):
        raise _LineError(
            points[0][0],
            "`v` lines are coordinates, but these look like weights. Write weights as "
            "`n V WEIGHT`, or declare the coordinates with a line `d 2 L2`.",
        )


def _dimacs(lines: Lines) -> Graph:
    filled = _edges_and_weights(lines)
    start, header = next(filled, (1, []))
    if len(header) != 4 or header[0] != "p":
        raise _LineError(start, "expected `p edge VERTICES EDGES` before any edge or weight.")
    vertices, stated = _sizes(header[2:], start)
    weights: dict[int, float] = {}
    ends: list[int] = []
    for line, words in filled:
        if len(words) != 3 or words[0] not in ("e", "n"):
            raise _LineError(
                line, f"expected `e U V` or `n V WEIGHT`, not {quoted(' '.join(words))}."
            )
        vertex = _whole(words[1], line, 1, vertices, "a vertex")
        if words[0] == "e":
            ends += _edge(vertex, words[2], line, vertices)
        elif weights.setdefault(vertex, weight := _weight(words[2], line)) != weight:
            raise _LineError(line, f"vertex {vertex} already has another weight. Remove one.")
    listed = [weights.get(vertex, 1.0) for vertex in range(1, vertices + 1)]
    return _graph(listed, ends, stated, start)


def _metis_format(header: list[str], line: int) -> list[bool]:
    """Say whether the lines have vertex sizes, vertex weights and edge weights."""
    form = "".join(header[2:3]).zfill(3)
    known = len(form) == 3 and not form.strip("01")
    if len(header) < 2 or not known or header[3:] not in ([], ["1"]):
        raise _LineError(line, "expected `VERTICES EDGES [FORMAT]`, with one weight per vertex.")
    return [digit == "1" for digit in form]


def _require_both_ways(ends: list[int], places: list[int]) -> None:
    """`places` has each vertex's line."""
    arcs = set(zip(ends[::2], ends[1::2], strict=True))
    if lone := min((arc for arc in arcs if arc[::-1] not in arcs), default=None):
        cause = f"vertex {lone[0]} lists {lone[1]}, which doesn't list it. METIS needs both."
        raise _LineError(places[lone[0] - 1], cause)


def _metis(lines: Lines) -> Graph:
    start, header = next(lines)
    sized, weighted, edge_weights = _metis_format(header, start)
    vertices, stated = _sizes(header, start)
    weights: list[float] = []
    ends: list[int] = []
    places = []
    for line, words in lines:
        if len(weights) == vertices:
            if words:
                raise _LineError(line, f"there are more lines than the {vertices:,} vertices.")
            continue
        around = words[sized + weighted :]
        if len(words) < sized + weighted or (edge_weights and len(around) % 2):
            raise _LineError(line, f"a number is missing for the format {header[2].zfill(3)}.")
        weights.append(_weight(words[sized], line) if weighted else 1.0)
        places.append(line)
        for word in around[:: 1 + edge_weights]:
            ends += _edge(len(weights), word, line, vertices)
    if len(weights) < vertices and (sized or weighted):
        raise _LineError(
            start, f"it states {vertices:,} vertices, and the file has {len(weights):,}."
        )
    # Editors drop the empty last lines of vertices without neighbours.
    weights += [1.0] * (vertices - len(weights))
    _require_both_ways(ends, places)
    return _graph(weights, ends, stated, start)


def read_graph(path: Path, encoding: str = "utf-8") -> Graph:
    """A METIS file starts with a number. A vertex without a stated weight weighs 1."""
    numbered = enumerate(read_lines(path, encoding), 1)
    split = (
        (line, text.split()) for line, text in numbered if not text.lstrip().startswith(("%", "#"))
    )
    lines = dropwhile(lambda line: not line[1], split)
    first = next(lines, (1, ["c"]))
    parse = _metis if first[1][0].isdecimal() else _dimacs
    try:
        return parse(chain([first], lines))
    except _LineError as error:
        raise InputError(f"{path}, {error}") from None
