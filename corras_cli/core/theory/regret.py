"""Online learners over a fixed set of choices, for costs in [0, 1] and an unknown horizon.

Both are multiplicative weights. The last axis is the choice; any before it run side by side.
"""

import math
from dataclasses import dataclass

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.runs import Runs

BANDIT_RUNS = 200


def unit_costs(runs: Runs) -> Array:
    """Return the N × K costs on [0, 1], as the learners take them."""
    return runs.on_unit_range(runs.charged)


def _weights(totals: Array, rate: float) -> Array:
    excess = totals - totals.min(-1, keepdims=True)
    weights = excess == 0 if math.isinf(rate) else np.exp(-rate * excess)
    shares: Array = weights / weights.sum(-1, keepdims=True)
    return shares


@dataclass(frozen=True, eq=False)
class Hedge:
    """Full feedback, with AdaHedge's rate.

    A rate that depends on the round alone would learn next to nothing where costs are far
    below their bound, as penalised times are when timeouts are rare.
    """

    totals: Array
    gap: float = 0.0
    """The sum of each round's expected cost less its mix loss."""

    @property
    def rate(self) -> float:
        return math.log(len(self.totals)) / self.gap if self.gap > 1e-300 else math.inf

    def probabilities(self) -> Array:
        return _weights(self.totals, self.rate)

    def _mix_loss(self, totals: Array) -> float:
        least = float(totals.min())
        if math.isinf(self.rate):
            return least
        return least - math.log(np.exp(-self.rate * (totals - least)).mean()) / self.rate

    def update(self, costs: Array) -> "Hedge":
        totals = self.totals + costs
        mixed = self._mix_loss(totals) - self._mix_loss(self.totals)
        return Hedge(totals, self.gap + max(0.0, float(self.probabilities() @ costs) - mixed))

    @staticmethod
    def bound(rounds: Array, choices: int) -> Array:
        """Bound the total regret, for any costs."""
        total: Array = np.sqrt(rounds * math.log(choices)) + 4 / 3 * math.log(choices) + 2
        return total


@dataclass(frozen=True, eq=False)
class Exp3:
    """Bandit feedback: only the chosen one's cost is seen, and is divided by its probability."""

    totals: Array
    rounds: int = 0

    def probabilities(self) -> Array:
        choices = self.totals.shape[-1]
        return _weights(self.totals, math.sqrt(math.log(choices) / ((self.rounds + 1) * choices)))

    def update(self, chosen: Array, cost: Array, probability: Array) -> "Exp3":
        hit = np.arange(self.totals.shape[-1]) == chosen[..., None]
        return Exp3(self.totals + hit * (cost / probability)[..., None], self.rounds + 1)

    @staticmethod
    def bound(rounds: Array, choices: int) -> Array:
        """Bound the expected total regret, for costs that don't react to the learner's draws."""
        total: Array = 2 * np.sqrt(rounds * choices * math.log(choices))
        return total


def draw(probabilities: Array, uniform: Array) -> Array:
    """Return the choice on which a number in [0, 1) falls."""
    ends = np.cumsum(probabilities, -1)
    return np.asarray((ends <= uniform[..., None] * ends[..., -1:]).sum(-1))


def replay_full(rounds: Array) -> Array:
    """Return each round's expected cost, from a row of costs per round."""
    learner, paid = Hedge(np.zeros(rounds.shape[1])), []
    for costs in rounds:
        paid.append(learner.probabilities() @ costs)
        learner = learner.update(costs)
    return np.array(paid)


def replay_bandit(rounds: Array, seed: int) -> Array:
    """Return each round's expected cost, as the mean over independent learners."""
    rng, runs = np.random.default_rng(seed), np.arange(BANDIT_RUNS)
    learners, paid = Exp3(np.zeros((BANDIT_RUNS, rounds.shape[1]))), []
    for costs in rounds:
        probabilities = learners.probabilities()
        paid.append((probabilities @ costs).mean())
        chosen = draw(probabilities, rng.random(BANDIT_RUNS))
        learners = learners.update(chosen, costs[chosen], probabilities[runs, chosen])
    return np.array(paid)
