"""Turn what the extractor printed for each instance into a scenario's features."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from corras_cli.errors import InputError, counted, listed, quoted
from corras_cli.io.datasets.features import feature_numbers, read_features
from corras_cli.io.tabular.columns import INSTANCE
from corras_cli.io.tabular.table import Table
from corras_cli.portfolio.collecting.campaign import Row
from corras_cli.portfolio.collecting.jobs import FEATURES
from corras_cli.portfolio.feature_source import FeatureSource
from corras_cli.portfolio.processes.limits import TIME_DIGITS
from corras_cli.scenario import Features, Step

_ASLIB_KEY = ("instance_id", "repetition")


def _names_instances(cells: Sequence[str], instances: Sequence[str]) -> bool:
    paths = map(PurePath, instances)
    return all(
        PurePath(cell).name in (path.name, path.stem, path.name.partition(".")[0])
        for cell, path in zip(cells, paths, strict=True)
    )


def _features(table: Table, instances: Sequence[str], count: int, notes: list[str]) -> Features:
    """Read the features. A word among numbers is a gap, as runs are too dear to throw away."""
    places, kept = range(len(table.header)), []
    keys, columns = table.known(INSTANCE), list(table.columns)
    for place, numbers in zip(places, feature_numbers(table, places), strict=True):
        name, words = table.header[place], numbers.words
        if not name or (place in keys and _names_instances(columns[place], instances)):
            continue
        if name in _ASLIB_KEY:
            notes.append(
                f"The feature {quoted(name)} is left out: ASlib uses that name. Rename it."
            )
            continue
        if words and len(words) <= numbers.count:
            columns[place] = ["" if row in words else c for row, c in enumerate(columns[place])]
            notes.append(
                f"The feature {quoted(name)} is taken as missing on "
                f"{counted(len(words), 'instance')}, where it is a word among numbers: "
                f"{listed(dict.fromkeys(words.values()), 2)} on {quoted(instances[min(words)])}."
            )
        kept.append(place)
    left_out: dict[str, str] = {}
    cleaned = Table(table.source, table.header, columns, table.lines)
    features = read_features(cleaned, kept, np.array(table.lines), count, left_out)
    notes += (f"The feature {quoted(name)} is left out: {why}." for name, why in left_out.items())
    return features


def gather_features(
    rows: Sequence[Row], source: FeatureSource | None, notes: list[str]
) -> tuple[Features, tuple[Step, ...]]:
    cells, failures = {}, []
    statuses = ["other"] * len(rows)
    for place, row in enumerate(rows):
        if source and (run := row.features):
            try:
                cells[place], statuses[place] = source.cells(run), "ok"
            except InputError as error:
                failures.append(f"{quoted(row.instance)}: {error}")
                statuses[place] = run.stopped or "crash"
    if failures:
        notes.append(f"No features for {counted(len(failures), 'instance')}, such as {failures[0]}")
    if not source or not cells:
        return Features((), np.empty((len(rows), 0))), ()
    header = sorted({name for own in cells.values() for name in own})
    columns = [[own.get(name, "") for own in cells.values()] for name in header]
    instances = [rows[place].instance for place in cells]
    found = _features(Table(FEATURES, header, columns, list(cells)), instances, len(rows), notes)
    costs = np.round([row.features.wall if row.features else 0 for row in rows], TIME_DIGITS)
    step = Step(FEATURES, found.names, costs=costs, statuses=np.array(statuses))
    return Features(found.names, found.values, found.levels, source.extractor), (step,)
