"""The charts of an evaluation. They show one seed, as a mean of a timeout and a time is no time."""

import numpy as np

from corras_cli.core.arrays import Array, relative_ranks
from corras_cli.evaluation.evaluated import Evaluation
from corras_cli.evaluation.findings.learning_curve import LearningCurve
from corras_cli.report.charts.chart import FAINT, LIMIT, Chart, Look, Series
from corras_cli.report.charts.costs import cactus, sampled_rows, scatter

MOST_COLUMNS = 300
"""The map is made from a sample of this many features, so that it stays quick to make."""
MAPPED_WINNERS = 8


def policy_cactus(evaluation: Evaluation) -> Chart:
    first, cores, baselines = evaluation.first_repeat(), evaluation.cores, evaluation.baselines
    outcomes = {
        f"schedule on {cores} cores" if cores > 1 else "schedule": first.schedule,
        "top pick": first.top_pick,
        "fixed schedule": first.fixed_schedule if first.scenario.features.names else None,
        "fixed portfolio": first.outcomes["fixed_portfolio"] if cores > 1 else None,
    }
    policies = {name: outcome.costs for name, outcome in outcomes.items() if outcome}
    references = {f"single best: {evaluation.single_best_name}": baselines.single_best.costs}
    if baselines.virtual_best_known:
        references = {"virtual best": baselines.virtual_best.costs} | references
    return cactus(first.scenario.measure, policies, references)


def against_single_best(evaluation: Evaluation) -> Chart:
    first = evaluation.first_repeat()
    names = "the single best", "the schedule" if first.schedule else "the top pick"
    return scatter(first.scenario, names, evaluation.baselines.single_best.costs, first.final.costs)


def learning_chart(curve: LearningCurve) -> Chart:
    sizes = np.array([point["training_instances"] for point in curve.points])
    closed = {
        "schedule": np.array([point["schedule_gap_closed"] for point in curve.points], float),
        "top pick": np.array([point["top_pick_gap_closed"] for point in curve.points], float),
    }
    series = [
        Series("" if np.isnan(own).all() else name, sizes, own, Look.numbered(number))
        for number, (name, own) in enumerate(closed.items())
    ]
    return Chart.of("Learning curve", "training instances", "gap closed", series)


def _plane(values: Array) -> Array:
    """Return, as 2 × N, the first principal components of the ranks, which no outlier sways."""
    ranks = np.nan_to_num(relative_ranks(values[:, :: values.shape[1] // MOST_COLUMNS + 1].T) - 0.5)
    # A row of zeros gives a single column its second component.
    ranks = np.vstack([ranks, np.zeros(len(values))])
    plane: Array = np.linalg.eigh(ranks @ ranks.T).eigenvectors[:, :-3:-1].T @ ranks
    return plane.round(9)


def instance_map(evaluation: Evaluation) -> Chart:
    scenario, baselines = evaluation.scenario, evaluation.baselines
    rows, sampled = sampled_rows(len(scenario.instances))
    described = bool(scenario.features.names)
    plane = _plane((scenario.features.values if described else scenario.runs.charged)[rows])
    winners, solvable = baselines.winners, baselines.solvable
    leaders = np.argsort(-baselines.wins, kind="stable")[:MAPPED_WINNERS].tolist()
    groups = [
        *(
            (scenario.solvers[solver], solvable & (winners == solver), Look.numbered(number))
            for number, solver in enumerate(leaders)
        ),
        ("other solvers", solvable & ~np.isin(winners, leaders), Look(FAINT.colour, marker="o")),
        ("unsolved", ~solvable, Look(LIMIT.colour, marker="o", hollow=True)),
    ]
    series = []
    for name, members, look in groups:
        if count := int(members.sum()):
            (x, y), drawn = plane[:, members[rows]], rows[members[rows]]
            labels = [scenario.instances[row] for row in drawn]
            series.append(Series(f"{name} ({count:,})", x, y, look, False, labels))
    caption = (
        f"Instances with similar {'features' if described else 'runs'} lie close together. The "
        f"legend counts each solver's wins.{sampled}"
    )
    return Chart.of("Map of the instances, by winner", "", "", series, caption)
