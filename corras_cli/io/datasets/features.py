"""Tables of features, joined to the instances by name."""

from collections.abc import Sequence
from functools import partial
from unicodedata import normalize

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError, listed
from corras_cli.io.tabular.columns import locate
from corras_cli.io.tabular.numbers import DASHES, GAPS, Numbers, read_numbers
from corras_cli.io.tabular.statuses import failure_of
from corras_cli.io.tabular.table import Table
from corras_cli.scenario import Features, level_of

_TRUTH = {"true": 1.0, "false": 0.0}
_LEAST_MATCHED = 0.2
"""At least this share of the names in the smaller of two tables must be in the other."""
_FEW_LEVELS = 20
"""Text with no more values than these is a category, however few the instances."""


def feature_numbers(table: Table, places: Sequence[int]) -> list[Numbers]:
    """Read features' columns as numbers. A dash is a gap, and true and false are 1 and 0."""
    columns = read_numbers(table, places)
    for numbers in columns:
        for row, word in list(numbers.words.items()):
            if word in DASHES or word.casefold() in _TRUTH:
                numbers.values[row] = _TRUTH.get(word.casefold(), np.nan)
                del numbers.words[row]
    return columns


def _without_words(table: Table, place: int, numbers: Numbers) -> Array:
    remedy = "Leave the cell empty if its value is unknown."
    if any(map(failure_of, set(numbers.words.values()))):
        remedy += " If this is the table of runs, give it as DATA, and the features as --features."
    table.complain(list(numbers.words), place, f"stands among numbers. {remedy}")
    return numbers.values


def require_numbers(table: Table, places: Sequence[int]) -> list[Array]:
    """Read columns that must hold numbers. Each word in them becomes a problem of the table."""
    return list(map(partial(_without_words, table), places, feature_numbers(table, places)))


def text_codes(cells: Sequence[str], levels: Sequence[str]) -> Array:
    codes = locate(list(map(level_of, cells)), levels)
    return np.where(codes < 0, np.nan, codes)


def row_means(values: Array, row: Array, count: int) -> Array:
    """Average the rows of each instance. `row` has each row's instance, or -1 for none."""
    values, row = values[row >= 0], row[row >= 0]
    means = np.full((count, values.shape[1]), np.nan)
    if np.bincount(row).max(initial=0) <= 1:
        means[row] = values
        return means
    # Sorted, so that the order of the rows can't change a sum's last digit.
    order = np.lexsort((*values.T, row))
    values, (present, starts) = values[order], np.unique(row[order], return_index=True)
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore", over="ignore"):
        totals = np.add.reduceat(np.where(known, values, 0), starts)
        mean = totals / np.add.reduceat(known, starts, dtype=int)
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    means[present] = np.where(low == high, low, mean)
    return means


def match_rows(table: Table, key: Sequence[int], instances: Sequence[str]) -> Array:
    """Return each row's instance, or -1. Stop if so few match that the names must differ."""
    names = table.keys(key)
    row = locate(names, instances)
    if (unmatched := np.flatnonzero(row < 0)).size:
        # macOS writes accents in another form, and pasted text has no-break spaces.
        spellings = [normalize("NFKC", name) for name in instances]
        found = locate([normalize("NFKC", names[place]) for place in unmatched.tolist()], spellings)
        row[unmatched] = np.where(np.isin(found, row), -1, found)
    matched = len(np.unique(row[row >= 0]))
    if matched < max(1, _LEAST_MATCHED * min(len(instances), len(set(names)))) and names:
        raise InputError(
            f"Only {matched} instance names of {table.source} ({listed(sorted(set(names)), 3)}) "
            f"match those of the runs ({listed(instances, 3)}). Write the names the same way in "
            "both files, or name the key with --instance-column and --feature-instance-column."
        )
    return row


def read_features(
    table: Table, places: Sequence[int], row: Array, count: int, left_out: dict[str, str]
) -> Features:
    table.require_distinct_names(places)
    places = sorted(places, key=table.header.__getitem__)
    values, levels = {}, {}
    for place, numbers in zip(places, feature_numbers(table, places), strict=True):
        name, cells = table.header[place], table.columns[place]
        declared = table.declared.get(name)
        most_words = 0 if declared == "text" else numbers.count
        if len(numbers.words) <= most_words and declared != "labels":
            values[name] = _without_words(table, place, numbers)
            continue
        found = sorted(set(map(level_of, set(cells))) - GAPS)
        if len(found) > max(_FEW_LEVELS, count // 2):
            left_out[name] = "text that hardly ever repeats"
            continue
        levels[name] = tuple(found)
        # Codes can't be averaged: repetitions that disagree take the first level.
        first = np.full(count + 1, np.nan)
        np.fmin.at(first, row, text_codes(cells, found))
        values[name] = first[row]
    matrix = np.array(list(values.values())).reshape(len(values), len(row)).T
    return Features(tuple(values), row_means(matrix, row, count), levels)
