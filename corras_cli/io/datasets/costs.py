"""A table of the features' costs, as the steps of their extractor."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from corras_cli.core.arrays import Array, known_mean
from corras_cli.errors import InputError, counted, listed
from corras_cli.io.datasets.features import match_rows, require_numbers, row_means
from corras_cli.io.tabular.statuses import words_of
from corras_cli.io.tabular.summaries import is_summary
from corras_cli.io.tabular.table import Table
from corras_cli.scenario import Scenario, Step

_FEW = 0.05
"""This share of the instances may lack their costs. Two always may, unless they are half."""
_ROUNDING = 0.01
"""A total may differ by this share from the sum of the rounded steps."""


def steps_from_costs(
    table: Table, key: Sequence[int], places: Sequence[int], scenario: Scenario
) -> tuple[list[Step], list[str]]:
    """Return the steps, and the titles of the columns that only add them up.

    A step provides the features that start with its name, if that sorts them all; else all.
    """
    row = match_rows(table, key, scenario.instances)
    table.require_distinct_names(places)
    columns = dict(zip(places, require_numbers(table, places), strict=True))
    times = instance_costs(table, columns, row, scenario)
    totals = [step for step in times if _is_total(step, times)]
    times = with_means_for_gaps(table, times, scenario)
    names = scenario.features.names
    own = {
        step: tuple(name for name in names if re.match(rf"{re.escape(step)}($|[\W_])", name))
        for step in sorted(times.keys() - totals)
    }
    sorts_all = all(own.values()) and set().union(*own.values()) == set(names)
    return [Step(s, own[s] if sorts_all else names, costs=times[s]) for s in own], totals


def instance_costs(
    table: Table, columns: Mapping[int, Array], row: Array, scenario: Scenario
) -> dict[str, Array]:
    """Map each step to its cost on each instance, which is NaN where none is recorded."""
    costs = {}
    for place, values in columns.items():
        wrong = np.flatnonzero((values < 0) | np.isinf(values)).tolist()
        table.complain(wrong, place, "is no possible cost. Give the time, or leave the cell empty.")
        costs[table.header[place]] = row_means(values[:, None], row, len(scenario.instances))[:, 0]
    table.check()
    return costs


def with_means_for_gaps(
    table: Table, times: Mapping[str, Array], scenario: Scenario
) -> dict[str, Array]:
    """Fill each missing cost with its step's mean. Only a few instances may lack all costs."""
    count = len(scenario.instances)
    # With no features yet, the costs are of those that --instances will compute.
    computed = ~np.isnan(scenario.features.values).all(1) if scenario.features.names else True
    lacking = np.flatnonzero(computed & np.all([np.isnan(t) for t in times.values()], axis=0))
    if len(lacking) > max(_FEW * count, min(2, (count - 1) / 2)):
        raise InputError(
            f"{table.source} has no costs for {counted(len(lacking), 'instance')} of {count:,}: "
            f"{listed((scenario.instances[row] for row in lacking), 3)}. Add their rows, with the "
            "names written as in the runs."
        )
    return {step: np.where(np.isnan(t), known_mean(t, 0, 0), t) for step, t in times.items()}


def _is_total(step: str, times: Mapping[str, Array]) -> bool:
    """Tell whether a column adds up the others. One titled as a total needn't do so exactly."""
    parts = [costs for name, costs in times.items() if name != step and not is_summary(name)]
    if not parts or np.isnan(times[step]).all():
        return False
    total = np.nansum(parts, axis=0)
    if is_summary(step) or words_of(step) == "all":
        return bool(np.nanmean(times[step]) >= np.mean(total) / len(parts) * (1 - _ROUNDING))
    return len(parts) > 1 and np.allclose(np.nan_to_num(times[step]), total, _ROUNDING, 0)
