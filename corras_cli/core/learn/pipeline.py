"""A whole fit: first the choices that take trials, and then the training."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from corras_cli.core.arrays import Array, reuse_freed_memory
from corras_cli.core.decide.simulation import Schedules
from corras_cli.core.learn.distilling import distil
from corras_cli.core.learn.training import Trained, TrainingData, train
from corras_cli.core.learn.trials import choose_lambda, plan_features
from corras_cli.core.models import MODELS
from corras_cli.core.models.tree import TREE
from corras_cli.core.settings import Settings


@cache
def _thread_pools(with_scipy: bool) -> Any:
    if with_scipy:
        # It brings a BLAS of its own, which has to be loaded to be found.
        import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _billed(trained: Trained, data: TrainingData, steps: Array, early: Schedules) -> Trained:
    """Give the policy its feature steps, their costs, and the slices that run before them."""
    if trained.policy.model is None:
        return replace(trained, steps=np.zeros_like(steps))
    cost = data.steps.bill(steps).cost.astype(np.float32)
    experience = replace(trained.policy.experience, feature_cost=cost)
    policy = replace(trained.policy, early=early, experience=experience)
    return Trained(policy, trained.importance, steps)


def _as_tree(forest: Trained, data: TrainingData, settings: Settings) -> Trained:
    """Distil the forest. A tree reads few features, so it may need fewer of the steps."""
    free = forest.policy.without_costs()
    tree = distil(replace(forest, policy=free), data.features, settings)
    steps, early = forest.steps, forest.policy.early
    providers = np.asarray(data.steps.provides[:, tree.importance > 0].any(1))
    needed = data.steps.with_required(providers)
    if settings.steps == "auto" and (needed != steps).any():
        steps, early = plan_features(data, needed, settings.seed)
    return _billed(tree, data, steps, early)


def fit_policies(
    data: TrainingData,
    chosen: Array | None,
    settings: Settings,
    lambdas: Sequence[float | str],
    threads: int = 1,
) -> list[Trained]:
    """Fit a policy for each λ. `chosen` are the feature steps to use, or None to choose them."""
    reuse_freed_memory()
    # One BLAS thread, since their number changes the last digits of a sum.
    with _thread_pools(MODELS[settings.model].has_loss).limit(limits=1):
        steps, early = plan_features(data, chosen, settings.seed)
        allowed = data.steps.features(steps)
        resolved = [
            choose_lambda(data, allowed, settings) if isinstance(lambda_, str) else lambda_
            for lambda_ in lambdas
        ]
        fits = train(data, allowed, settings, resolved, threads, doubting=True)
        fits = [_billed(fit, data, steps, early) for fit in fits]
        return [_as_tree(fit, data, settings) for fit in fits] if settings.model == TREE else fits
