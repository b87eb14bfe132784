"""One fit's results, beside those of what could be run without features."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.decide.simulation import Plan, Schedules
from corras_cli.core.decide.teams import best_team
from corras_cli.core.runs import FeatureBill
from corras_cli.evaluation.scoring import Outcome, Tested, columns_of
from corras_cli.scenario import Scenario
from corras_cli.selection.selector import Selector

Row = Literal[
    "single_best",
    "trained_single_best",
    "fixed_portfolio",
    "fixed_schedule",
    "top_pick",
    "schedule",
    "virtual_best",
    "refit",
]
"""These are the ways of choosing that a report has figures for."""
Teams = Mapping[Row, Sequence[int]]
"""The trained single best and the fixed portfolio each have their solvers' columns here."""


@dataclass(frozen=True, eq=False)
class Part:
    """A part holds one fit's results on the instances that it was tested on."""

    tested: Tested
    outcomes: Mapping[Row, Outcome]
    teams: Teams
    uses_features: bool


def trained_teams(costs: Array, means: Array, size: int) -> Teams:
    """Choose the best solver and the best team, by their costs on the training instances."""
    single = [int(means.argmin())]
    team = best_team(costs, size) if size > 1 else single
    return {"trained_single_best": single, "fixed_portfolio": team}


def part_of(
    tested: Tested, selector: Selector, teams: Teams, scenario: Scenario, cores: int
) -> Part:
    """Score the teams and the selector's fixed schedule on the rows that it was tested on."""
    runs, rows, count = scenario.runs, tested.rows, len(tested.rows)

    def everywhere(plan: Plan) -> Outcome:
        return Outcome.of_plan(runs, rows, plan.take(np.zeros(count, int)), FeatureBill.free(count))

    single = Outcome.of_picks(runs, np.full(count, teams["trained_single_best"][0]), rows)
    team = Plan.at_once(Schedules.side_by_side(np.array([teams["fixed_portfolio"]])))
    blind, own = selector.policy.without_features(), columns_of(selector, scenario)
    plan = blind.choose(np.empty((1, 0)), selector.request(cores=cores)).plan
    outcomes: dict[Row, Outcome | None] = {
        "top_pick": tested.top_pick,
        "schedule": tested.schedule,
        "trained_single_best": single,
        "fixed_schedule": everywhere(plan.renumbered(own)) if plan else None,
        "fixed_portfolio": everywhere(team) if cores > 1 else single,
    }
    present = {row: outcome for row, outcome in outcomes.items() if outcome}
    return Part(tested, present, teams, bool(selector.features))


def mixed_costs(costs: Array, teams: Sequence[Sequence[int]]) -> Array:
    """Return each instance's mean cost under the teams that all of the folds chose.

    Between equal solvers, the one that is best on the training folds is the one that is worst on
    the fold left out, so even a random pick seems to beat it. It doesn't seem to beat this.
    """
    counts = Counter(map(tuple, teams))
    each = [costs[:, list(team)].min(1) for team in counts]
    return np.asarray(np.average(each, 0, list(counts.values())))
