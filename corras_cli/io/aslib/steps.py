"""What each feature step cost on each instance, and how it ended."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.io.aslib.description import Description
from corras_cli.io.datasets.costs import instance_costs, with_means_for_gaps
from corras_cli.io.datasets.features import match_rows, require_numbers
from corras_cli.io.tabular.columns import locate
from corras_cli.io.tabular.table import Table
from corras_cli.scenario import STEP_STATUSES, Scenario, Step

_RANKED = ("ok", *(s for s in STEP_STATUSES if s not in ("ok", "presolved")), "presolved")
"""Of an instance's repetitions, the status that comes last here counts."""


def required_column(table: Table, name: str) -> int:
    return table.place(name, "ASlib requires it")


def key_column(table: Table) -> list[int]:
    return table.matching("instance_id")[:1] or [required_column(table, "instance_id")]


def value_columns(table: Table) -> list[int]:
    return table.others([*key_column(table), *table.matching("repetition")[:1]])


def _statuses(table: Table, instances: Sequence[str]) -> dict[str, Array]:
    row = locate(table.keys(key_column(table)), instances)
    statuses = {}
    for place in value_columns(table):
        rank = locate([cell.lower() for cell in table.columns[place]], _RANKED)
        # The spare last place takes the rows of no instance.
        worst = np.zeros(len(instances) + 1, int)
        np.maximum.at(worst, row, np.where(rank < 0, _RANKED.index("unknown"), rank))
        statuses[table.header[place]] = np.array(_RANKED)[worst[:-1]]
    return statuses


def _costs(
    table: Table, statuses: dict[str, Array], cutoff: float | None, scenario: Scenario
) -> dict[str, Array]:
    """Read the steps' costs. A `?` is the time limit for a step that timed out, and else 0."""
    row, places = match_rows(table, key_column(table), scenario.instances), value_columns(table)
    columns = dict(zip(places, require_numbers(table, places), strict=True))
    for place, costs in columns.items():
        if (ended := statuses.get(table.header[place])) is not None:
            limit = cutoff or np.fmax.reduce(costs, initial=0)
            costs[np.isnan(costs) & (ended[row] == "timeout")] = limit
        costs[np.isnan(costs)] = 0
    return with_means_for_gaps(table, instance_costs(table, columns, row, scenario), scenario)


def read_steps(
    description: Description, costs: Table | None, statuses: Table | None, scenario: Scenario
) -> tuple[Step, ...]:
    instances, names = scenario.instances, scenario.features.names
    ended = _statuses(statuses, instances) if statuses else {}
    times = _costs(costs, ended, description.feature_cutoff, scenario) if costs else {}
    # A step that only the costs name has to be paid for by whatever the others don't provide.
    provided = {name for step in description.steps for name in step.provides}
    rest = tuple(name for name in names if name not in provided) or names
    declared = {*(step.name for step in description.steps), *description.part_of}
    extra = [Step(name, rest) for name in times if name not in declared]
    return tuple(
        replace(step, costs=times.get(step.name), statuses=ended.get(step.name))
        for step in (*description.steps, *extra)
    )
