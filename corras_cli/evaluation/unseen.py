"""Which instances are new to a saved model.

Taking an old instance for new flatters the model, and taking a new one for old hides how it does
there. So neither a name nor equal values are trusted where they could be a coincidence.
"""

import math
from collections import Counter

import numpy as np

from corras_cli.core import copies
from corras_cli.core.arrays import Array, known_mean
from corras_cli.core.measure import SECONDS
from corras_cli.core.runs import Runs
from corras_cli.errors import InputError, listed
from corras_cli.scenario import Scenario
from corras_cli.selection.fingerprints import content_hashes, name_hashes
from corras_cli.selection.selector import Selector

RELATED = 0.7
"""Runs of unrelated instances differ by the whole spread or more, and repeated ones by far less."""


def _unit_factor(selector: Selector, scenario: Scenario) -> float:
    """Check that the data measures what the model did, and return the factor between units."""
    ours, theirs = selector.measure, scenario.measure
    factor = SECONDS[theirs.unit] / SECONDS[ours.unit] if ours.unit and theirs.unit else 1.0
    same_cutoff = math.isclose(ours.cutoff or 0, (theirs.cutoff or 0) * factor)
    if not same_cutoff or ours.maximize != theirs.maximize:
        raise InputError(
            f"The model is for {ours}, and {scenario.name} has {theirs}. Read the data as the "
            "model's was read, or fit a model on this data."
        )
    return factor


def _runs_unrelated(selector: Selector, runs: Runs, rows: Array, chosen: Array) -> bool:
    """Say whether the `chosen` instances ran mostly unlike their training `rows`."""
    measure = selector.measure
    if measure.timed:
        scaled = runs.scaled(runs.observed)
    else:
        best, worst = selector.terms.scores
        scaled = (measure.sign * runs.observed - best) / (worst - best or 1)
    before = copies.likeness_scale(selector.policy.experience.values, measure.timed)
    moves = copies.likeness_scale(scaled[chosen], measure.timed) - before[rows[chosen]]
    # A faster machine, or a new version of a solver, moves all of a solver's runs alike.
    usual = known_mean(moves, 0) * (1 - 1 / len(moves))
    return bool(known_mean(np.abs(moves - usual).ravel(), 0, 0) > RELATED * copies.spread(before))


def _namesakes(selector: Selector, scenario: Scenario, features: Array, contents: Array) -> Array:
    """Find each instance's row in the training data by its name, or -1 if it has none.

    Names such as 1, 2, 3 recur in unrelated data. Those whose features differ from the training
    instance's, and whose runs are on the whole unlike its runs, are other instances.
    """
    places = {name: row for row, name in enumerate(selector.seen.names.tolist())}
    rows = np.array([places.get(name, -1) for name in name_hashes(scenario.instances).tolist()])
    stored, remembered = selector.seen.contents[rows], selector.policy.experience.values[rows]
    # The hash covers features and runs, so with the remembered runs it tests the features alone.
    then = selector.measure.sign * selector.terms.unscaled(remembered)
    as_then = content_hashes(features, np.where(np.isinf(then), np.nan, then))
    same_features = (as_then == stored) & ~np.isnan(features).all(1)
    changed = (rows >= 0) & (contents != stored) & ~same_features
    if changed.any() and _runs_unrelated(selector, scenario.runs, rows, changed):
        rows[changed] = -1
    return rows


def _telling(features: Array, costs: Array, matches: Array) -> Array:
    """Mark the instances that are too detailed to equal training instances by chance."""
    table = copies.rounded(np.hstack([features, costs]))
    first = copies.equal_rows(table)
    sizes = np.maximum(matches, np.bincount(first)[first])
    # Instances that nothing solves all have the same runs, so only their features could match.
    return np.asarray(~np.isnan(costs).all(1) & copies.is_telling(table, first, sizes))


def new_instances(selector: Selector, scenario: Scenario) -> Array:
    """Return the rows that the selector was not trained on, under this or any other name."""
    if absent := [solver for solver in selector.solvers if solver not in scenario.solvers]:
        raise InputError(
            f"{scenario.name} has no runs of the model's solvers {listed(absent)}. Add them, or "
            "fit a model on this data."
        )
    if selector.features and not scenario.features.names:
        raise InputError(
            f"The model needs features, and {scenario.name} has none. Give them with --features, "
            "or the instance files with --instances."
        )
    factor, scenario = _unit_factor(selector, scenario), scenario.with_solvers(selector.solvers)
    features = scenario.features.aligned(selector.features, selector.levels)
    costs = factor * copies.solved_costs(scenario.runs)
    contents = content_hashes(features, costs)
    rows = _namesakes(selector, scenario, features, contents)
    seen, trained = rows >= 0, selector.seen.contents
    counts = Counter(trained.tolist())
    matches = np.array([counts[content] for content in contents.tolist()])
    renamed = ~seen & (matches > 0) & _telling(features, costs, matches)
    missing = Counter(np.delete(trained, rows[seen]).tolist())
    missing -= Counter(contents[renamed].tolist())
    seen |= renamed
    if renamed.sum() > missing.total():
        # Most of the training data is here under new names, so its plain instances will be too.
        for row in np.flatnonzero(~seen & (matches > 0)):
            seen[row] = missing[int(contents[row])] > 0
            missing[int(contents[row])] -= 1
    return np.flatnonzero(~seen)
