"""The choices that are made by trials inside the training data: λ, and the feature steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array
from corras_cli.core.copies import find_copies
from corras_cli.core.decide.policy import Policy
from corras_cli.core.decide.presolve import plan_early
from corras_cli.core.decide.runtime_noise import soft_costs
from corras_cli.core.decide.simulation import Schedules, simulate
from corras_cli.core.folds import make_folds
from corras_cli.core.learn.training import TrainingData, train
from corras_cli.core.runs import Runs
from corras_cli.core.settings import Settings
from corras_cli.core.steps import drop_costly_steps


def _sample(data: TrainingData, size: int, seed: int) -> TrainingData:
    rows = np.random.default_rng(seed).permutation(len(data))[:size]
    return data.take(np.sort(rows))


_Folds = list[tuple[TrainingData, Array]]
"""Each fold's training part, and the rows that it holds out."""


def _folds(data: TrainingData, count: int, seed: int) -> _Folds:
    grouped = data.groups is not None and len(np.unique(data.groups)) >= count
    copies = find_copies(data.features, data.runs)
    fold = make_folds(len(data), count, seed, data.groups if grouped else None, copies)
    return [
        (data.take(np.flatnonzero(fold != number)), np.flatnonzero(fold == number))
        for number in np.unique(fold)
    ]


def _held_out(
    folds: _Folds, allowed: Array, settings: Settings, lambdas: Sequence[float]
) -> Iterator[tuple[Array, list[Policy]]]:
    """Yield batches of rows, each with the policies that were trained without them."""
    for training, rows in folds:
        policies = [one.policy for one in train(training, allowed, settings, lambdas)]
        for batch in policies[0].batches(len(rows)):
            yield rows[batch], policies


def _costs(runs: Runs) -> Array:
    """Return soft costs, which judge a trial with far less noise than counting timeouts."""
    scaled = runs.scaled(runs.charged)
    costs = soft_costs(scaled) if runs.measure.timed else scaled
    return np.where(np.isnan(runs.observed), np.nan, costs)


def choose_lambda(data: TrainingData, allowed: Array, settings: Settings) -> float:
    """Keep the first candidate, unless another's top picks cost less by a standard error."""
    lambdas = method.LAMBDAS
    if len(data) < method.LEAST_TRIAL_ROWS:
        return lambdas[0]
    data = _sample(data, method.TRIAL_ROWS, settings.seed)
    trees = min(settings.trees or method.LAMBDA_TREES, method.LAMBDA_TREES)
    settings = replace(settings, trees=trees)
    costs, paid = np.nan_to_num(_costs(data.runs), nan=1), np.empty((len(lambdas), len(data)))
    folds = _folds(data, method.LAMBDA_FOLDS, settings.seed)
    for rows, policies in _held_out(folds, allowed, settings, lambdas):
        for place, policy in enumerate(policies):
            picks = policy.rank(data.features[rows], policy.everything.allowed).order[:, 0]
            paid[place, rows] = costs[rows, picks]
    excess = paid - paid[0]
    return lambdas[int((excess.mean(1) + excess.std(1) / np.sqrt(len(data))).argmin())]


def _trial(
    data: TrainingData, folds: _Folds, seed: int, allowed: Array, scheduled: bool = True
) -> tuple[float, Array]:
    """Try a small forest with the allowed features on held-out instances.

    Return the squared error of the predicted differences between the solvers' costs and, if
    `scheduled`, each instance's penalised time under its schedule.
    """
    settings = Settings(trees=method.TRIAL_TREES, seed=seed)
    costs, times = _costs(data.runs), data.runs.scaled(data.runs.charged)
    error, paid = 0.0, np.zeros(len(data))
    for rows, (policy,) in _held_out(folds, allowed, settings, method.LAMBDAS[:1]):
        near = policy.neighbours(data.features[rows])
        error += float(np.nanvar(costs[rows] - policy.experience.mean_costs(near), axis=1).sum())
        if scheduled:
            order = policy.rank_by(near, policy.everything.allowed).order
            if allowed.size:
                near = near.focused(method.TRIAL_NEIGHBOURS, policy.experience.contested)
            if plan := policy.plan(near, order, policy.everything):
                paid[rows] = simulate(times[rows], plan)
    return error, paid


def plan_features(data: TrainingData, chosen: Array | None, seed: int) -> tuple[Array, Schedules]:
    """Choose the steps to compute, unless they are given, and the slices to run first."""
    offered = np.ones(len(data.steps.provides), bool) if chosen is None else chosen
    if not data.steps.costs.any():
        return offered, Schedules.empty()
    # The steps take several trials, so each has fewer rows.
    data = _sample(data, method.TRIAL_ROWS // 2, seed)
    steps, times = data.steps, data.runs.scaled(data.runs.charged)
    gap = float(times.mean(0).min() - times.min(1).mean())
    cheap = steps.bill(offered).cost.mean() <= method.NEGLIGIBLE_PRICE * gap
    if cheap or len(data) < method.LEAST_TRIAL_ROWS:
        return offered, Schedules.empty()

    trial = partial(_trial, data, _folds(data, method.FEATURE_FOLDS, seed), seed)
    error, paid = trial(steps.features(offered))
    if chosen is None:
        blind_error, blind_paid = trial(np.zeros(0, int))
        explained = max(1 - error / blind_error, 0) if blind_error else 0
        # What the features save is measured on few timeouts, so a steadier estimate backs it up.
        saving = max(float((blind_paid - paid).mean()), explained * gap) if explained else 0

        def worth(mask: Array) -> float:
            """Value a set of steps by the share of the error that it removes."""
            if mask.all():
                return saving
            if not saving or not steps.features(mask).size:
                return 0
            left, _ = trial(steps.features(mask), scheduled=False)
            return saving * (1 - left / blind_error) / explained

        def price(mask: Array) -> float:
            return plan_early(times, steps.bill(mask), paid)[1]

        chosen = drop_costly_steps(steps, price, worth, gap)
    return chosen, plan_early(times, steps.bill(chosen), paid)[0]
