"""Where a selector loses to the virtual best solver."""

import numpy as np

from corras_cli.core.metrics import excess
from corras_cli.evaluation.evaluated import Evaluation
from corras_cli.evaluation.parts import Row
from corras_cli.evaluation.records import Record

MOST_LOSSES = 20
FAMILY_ROWS: tuple[Row, ...] = ("trained_single_best", "top_pick", "schedule", "virtual_best")


def worst_losses(evaluation: Evaluation) -> list[Record]:
    """List the instances on which the top pick lost most, in the first repeat."""
    first, scenario = evaluation.first_repeat(), evaluation.scenario
    lost = first.regret(first.top_pick)
    scheduled = first.regret(first.schedule) if first.schedule else None
    return [
        {
            "instance": scenario.instances[row],
            "picked": scenario.solvers[evaluation.picks[row, 0]],
            "best": scenario.solvers[evaluation.baselines.winners[row]],
            "lost": float(lost[row]),
            "schedule_lost": None if scheduled is None else float(scheduled[row]),
        }
        for row in np.argsort(-lost, kind="stable")[:MOST_LOSSES].tolist()
        if lost[row] > 0
    ]


def loss_steps(evaluation: Evaluation) -> dict[str, float] | None:
    """Return the steps from the virtual best's mean cost to the schedule's. A gain is negative.

    The top pick replaces the best solver, the schedule replaces the top pick, and then the
    features are paid for.
    """
    if not evaluation.baselines.virtual_best_known:
        return None
    costs, tested = evaluation.scenario.runs.charged, [part.tested for part in evaluation.parts]
    means = [
        evaluation.baselines.virtual_best.mean,
        np.concatenate([costs[one.rows, one.picks] for one in tested]).mean(),
        np.concatenate([one.unbilled.costs for one in tested]).mean(),
        evaluation.final.mean,
    ]
    steps = excess(np.array(means[1:]), np.array(means[:-1])).tolist()
    return dict(zip(("wrong_picks", "slices", "feature_costs"), steps, strict=True))


def by_family(evaluation: Evaluation) -> list[Record] | None:
    """List each family's means, starting with the family that adds most to the loss."""
    scenario = evaluation.scenario
    if scenario.groups is None:
        return None
    names, family, sizes = np.unique(scenario.groups, return_inverse=True, return_counts=True)
    means = {
        row: (scenario.measure.sign * np.bincount(family, outcome.costs) / sizes).tolist()
        for row, outcome in evaluation.outcomes.items()
    }
    lost = np.bincount(family, evaluation.regret(evaluation.final))
    return [
        {
            "family": str(names[place]),
            "instances": int(sizes[place]),
            **{row: means[row][place] if row in means else None for row in FAMILY_ROWS},
            "lost": float(lost[place]),
        }
        for place in np.argsort(-lost, kind="stable")
    ]
