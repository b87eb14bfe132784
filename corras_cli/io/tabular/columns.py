"""The search for the column that names a table's instances, and names as codes."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.io.tabular.numbers import is_text
from corras_cli.io.tabular.table import Table

# Names as `Table.known` compares them, the likeliest first.
CALLED_INSTANCE = ("instanceid", "instance", "instances", "instancename")
"""These name the instances even if they hold fractions."""
SURELY_INSTANCE = (*CALLED_INSTANCE, "inst", "benchmark")
"""These name the instances even if they differ in every row of a long table."""
VAGUE = ("name", "id")
"""These may name anything."""
INSTANCE = (
    *SURELY_INSTANCE,
    *("benchmarkname", "problem", "problemname", "task", "hash", "file", "filename", "path"),
    *("dataset", "datafile", *VAGUE),
)
SOLVER = ("solver", "solvername", "algorithm", "algorithmname", "algo", "tool", "planner", "method")

_FILE = re.compile(r".\.(?!(sh|py|exe|jar|bin|pl|jl|js)$)[a-z][a-z\d]{1,6}$")
"""This fits a name with an extension that isn't a program's."""
_MOSTLY = 0.8


class Encoded(NamedTuple):
    names: tuple[str, ...]
    """These are the distinct names, usually in sorted order."""
    codes: Array
    """This has each row's place among the names."""


def inline_features(table: Table) -> list[int]:
    """Find the feature_ columns of a table that holds both runs and features."""
    return [p for p, name in enumerate(table.header) if name.casefold().startswith("feature_")]


def is_label(table: Table, place: int) -> bool:
    """Tell whether a column holds text or whole numbers, and so may name something."""
    cells = table.columns[place]
    return is_text(cells) or all(cell.isdecimal() or not cell for cell in cells)


def are_files(names: Collection[str]) -> bool:
    return sum(bool(_FILE.search(name)) for name in names) > _MOSTLY * len(names)


def titled_as_instance(table: Table, free: Collection[int]) -> list[int]:
    """Find the free columns whose titles are usual for the instances, the likeliest first."""
    certain = table.known(CALLED_INSTANCE)
    return [p for p in table.known(INSTANCE) if p in free and (p in certain or is_label(table, p))]


def find_key(table: Table, given: Sequence[str], option: str, taken: Collection[int]) -> list[int]:
    """Find the columns that name the instances. There are none if no column looks the part."""
    if given:
        return [table.place(name, option) for name in given]
    free = table.others([*taken, *inline_features(table)])
    if named := titled_as_instance(table, free):
        return named[:1]
    text = [place for place in free if is_text(table.columns[place])]
    variety = [len(set(table.columns[place])) for place in text]
    likely = [place for place, count in zip(text, variety, strict=True) if count == max(variety)]
    # pandas and R write the rows' names first, without a title.
    if free and not table.header[free[0]] and (free[0] in likely or not likely):
        return free[:1]
    return likely


def encode(names: Sequence[str], ordered: bool = True) -> Encoded:
    distinct = tuple(sorted(set(names)) if ordered else dict.fromkeys(names))
    code = {name: index for index, name in enumerate(distinct)}
    return Encoded(distinct, np.fromiter(map(code.__getitem__, names), np.intp, len(names)))


def joint_codes(first: Array, *others: Array) -> Array:
    """Give a code to each distinct combination of codes."""
    for codes in others:
        first = np.unique(first * (codes.max(initial=0) + 1) + codes, return_inverse=True)[1]
    return first


def is_constant_within(codes: Array, group: Array) -> bool:
    """Tell whether each group has one code, and some group shows it more than once."""
    one = np.zeros(group.max(initial=0) + 1, codes.dtype)
    one[group] = codes
    return bool((one[group] == codes).all() and np.bincount(group).max(initial=0) > 1)


def locate(names: Sequence[str], among: Sequence[str]) -> Array:
    """Return each name's place in `among`, or -1."""
    code = {name: index for index, name in enumerate(among)}
    return np.array([code.get(name, -1) for name in names], np.intp)


def is_among(names: Sequence[str], wanted: Collection[str]) -> Array:
    return np.array([name in wanted for name in names], bool)
