"""The hybrid loss on a matrix of scores. Scores are costs: lower is better.

    L = λ · L_rank + (1 − λ) · L_reg

Both terms are a mean within each instance, then a mean over the instances. A ranking loss is a
function of the difference v_winner − v_loser, and returns its value and derivative.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from corras_cli.core.arrays import Array, Generator
from corras_cli.core.models.preferences import sample_preferences
from corras_cli.core.runs import Runs
from corras_cli.core.settings import Settings

RankingLoss = Callable[[Array, float], tuple[Array, Array]]


def plackett_luce(difference: Array, margin: float) -> tuple[Array, Array]:
    """softplus(d), in a form that can't overflow. It has no margin."""
    small = np.exp(-np.abs(difference))
    return np.maximum(difference, 0) + np.log1p(small), 0.5 + 0.5 * np.tanh(0.5 * difference)


def squared_hinge(difference: Array, margin: float) -> tuple[Array, Array]:
    """max(0, ε + d)². The paper's equation 7 prints the sign for utilities, not costs."""
    excess = np.maximum(margin + difference, 0)
    return excess * excess, 2 * excess


RANKING_LOSSES: dict[str, RankingLoss] = {"pl": plackett_luce, "hinge": squared_hinge}


@dataclass(frozen=True, eq=False)
class HybridLoss:
    targets: Array
    """N × K: the time as a share of the cutoff, and 1 for a failure."""
    weights: Array
    """N × K: equal over an instance's runs, and 0 where no run was made."""
    ceilings: Array | None
    """N × K: 0 where the target is only a lower bound, so that overshooting is free; else inf."""
    preferences: tuple[Array, ...]
    """N × P winners, losers and weights."""
    ranking: RankingLoss
    margin: float

    @classmethod
    def of(cls, runs: Runs, settings: Settings, rng: Generator) -> "HybridLoss":
        costs = runs.scaled(runs.observed)
        made = ~np.isnan(costs)
        bounded = made & (runs.solved == 0)
        return cls(
            np.minimum(np.nan_to_num(costs), 1),
            made / np.maximum(made.sum(1, keepdims=True), 1),
            np.where(bounded, 0, np.inf) if settings.censored else None,
            sample_preferences(costs, settings.pairs_per_instance, rng),
            RANKING_LOSSES[settings.loss],
            settings.epsilon,
        )

    def take(self, rows: Array) -> "HybridLoss":
        return replace(
            self,
            targets=self.targets[rows],
            weights=self.weights[rows],
            ceilings=None if self.ceilings is None else self.ceilings[rows],
            preferences=tuple(table[rows] for table in self.preferences),
        )

    @cached_property
    def _pairs(self) -> tuple[Array, Array, Array]:
        """Each preference's winner and loser as places in the flattened scores, and its weight."""
        winner, loser, weight = self.preferences
        live, start = weight > 0, np.arange(0, self.targets.size, self.targets.shape[1])[:, None]
        return (winner + start)[live], (loser + start)[live], weight[live]

    def __call__(self, scores: Array, lambdas: Array) -> tuple[Array, Array]:
        """Return the L values and L × N × K gradients of a stack of scores, a matrix per λ."""
        winner, loser, weight = self._pairs
        flat = scores.reshape(len(lambdas), -1)
        value, slope = self.ranking(flat.take(winner, 1) - flat.take(loser, 1), self.margin)
        size = flat.shape[1]
        pulls = [np.bincount(winner, s, size) - np.bincount(loser, s, size) for s in slope * weight]

        residual = scores - self.targets
        if self.ceilings is not None:
            residual = np.minimum(residual, self.ceilings)
        weighted = residual * self.weights

        rank, regress = lambdas / len(self.targets), (1 - lambdas) / len(self.targets)
        total = rank * (value * weight).sum(1) + regress * (weighted * residual).sum((1, 2))
        gradient = rank[:, None, None] * np.reshape(pulls, scores.shape)
        return total, gradient + 2 * regress[:, None, None] * weighted
