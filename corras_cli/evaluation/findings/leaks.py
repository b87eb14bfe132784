"""Features that give the answer away, and so can hardly be known before the instance is solved."""

from collections.abc import Sequence

import numpy as np

from corras_cli.core.arrays import Array, relative_ranks, run_starts
from corras_cli.evaluation.scoring import Baselines
from corras_cli.scenario import Scenario

LEAST_ROWS, MOST_ROWS = 15, 300
"""On fewer instances, chance would pass these tests. More would tell no more."""
SLIPS = 0.05
"""A revealing feature may still make this share of the best fixed guess's mistakes."""
FOLLOWS_THE_RUNS = 0.999
"""A feature mirrors the costs from this rank correlation on. Mere size reaches 0.99 at times."""
Labels = dict[int, Array]
"""Each feature with few values has a table of values × N here, with 1 for an instance's value."""


def _value_counts(table: Array) -> Array:
    """Count each column's distinct values."""
    return np.asarray((run_starts(np.sort(table.T, 1)) == np.arange(len(table))).sum(1))


def _labels(features: Array, most_values: int) -> Labels:
    counts = _value_counts(features)
    return {
        column: (features[:, column] == np.unique(features[:, column])[:, None]).astype(float)
        for column in np.flatnonzero((counts > 1) & (counts <= most_values)).tolist()
    }


def _naming(labels: Labels, wins: Array) -> dict[int, str]:
    """Find the features in which each value stands for a winner."""
    mistakes = len(wins) - wins.sum(0).max()
    # Each value is right once for nothing, so there must be few.
    return {
        column: "names the best solver"
        for column, label in labels.items()
        if 2 * len(label) <= mistakes
        and len(wins) - (label @ wins).max(1).sum() <= SLIPS * mistakes
    }


def _marking(labels: Labels, wins: Array, solvers: Sequence[str]) -> dict[int, str]:
    """Find the features that tell whether one solver wins, as a one-hot label's columns do.

    The column of a solver that seldom wins proves little, so the evidence of all is added up.
    """
    # A shared win may be marked or not.
    alone, loses = wins * (wins.sum(1, keepdims=True) == 1), 1 - wins
    mistakes = np.minimum(alone.sum(0), loses.sum(0))
    marked = {}
    for column, label in labels.items():
        provable = mistakes * ((len(label) == 2) | (2 * len(label) <= mistakes))
        if not provable.any():
            continue
        slips = np.minimum(label @ alone, label @ loses).sum(0)
        evidence = provable * (slips <= SLIPS * mistakes)
        if evidence.any():
            marked[column] = int(evidence.argmax())
    if sum(mistakes[solver] for solver in set(marked.values())) < LEAST_ROWS:
        return {}
    return {column: f"tells whether {solvers[k]} is best" for column, k in marked.items()}


def _unit_ranks(table: Array) -> Array:
    """Return a row of ranks per column, or zeros if it has few values and may agree by design."""
    ranks = relative_ranks(table.T) - 0.5
    norms = np.linalg.norm(ranks, axis=1, keepdims=True)
    varied = _value_counts(table)[:, None] >= LEAST_ROWS
    return np.asarray(np.divide(ranks, norms, out=np.zeros_like(ranks), where=varied))


def _mirroring(features: Array, costs: Array, scenario: Scenario) -> dict[int, str]:
    """Find the features that rise or fall with the costs of a solver, or of the virtual best."""
    agreement = np.abs(_unit_ranks(features) @ _unit_ranks(np.c_[costs, costs.min(1)]).T)
    solvers = (*scenario.solvers, "the best solver")
    measured = "time" if scenario.measure.timed else "score"
    return {
        column: f"mirrors the {measured} of {solvers[agreement[column].argmax()]}"
        for column in np.flatnonzero(agreement.max(1) >= FOLLOWS_THE_RUNS).tolist()
    }


def leaks(scenario: Scenario, baselines: Baselines) -> dict[str, str]:
    """Return each revealing feature, with what it gives away."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(baselines.solvable))[:MOST_ROWS]
    if len(rows) < LEAST_ROWS:
        return {}
    costs = scenario.runs.charged[rows]
    wins = (costs == costs.min(1, keepdims=True)).astype(float)
    # An empty cell is what a copied column of times has for a failure.
    features = np.nan_to_num(scenario.features.values[rows], nan=np.inf, posinf=np.inf)
    # A label has a value for each solver, and perhaps one for no winner.
    labels = _labels(features, len(scenario.solvers) + 1)
    found = _naming(labels, wins)
    others = {column: label for column, label in labels.items() if column not in found}
    found |= _marking(others, wins, scenario.solvers) | _mirroring(features, costs, scenario)
    return {scenario.features.names[column]: reason for column, reason in found.items()}
