"""What an online learner would have paid on recorded costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.theory.erm import Curve
from corras_cli.core.theory.independent_set import Graph
from corras_cli.core.theory.regret import Exp3, Hedge, replay_bandit, replay_full


@dataclass(frozen=True, eq=False)
class Replay:
    feedback: str
    choices: Sequence[str]
    best: int
    mean_cost: float
    regret: Array
    """The regret per instance after each round, against the best fixed choice up to then."""
    bound: Array

    def to_json(self) -> dict[str, Any]:
        return {
            "mean_cost": self.mean_cost,
            "regret": float(self.regret[-1]),
            "regret_bound": float(self.bound[-1]),
            "best_fixed": self.choices[self.best],
            "best_fixed_cost": self.mean_cost - float(self.regret[-1]),
            "feedback": self.feedback,
            "instances": len(self.regret),
            "choices": len(self.choices),
        }


def replay(costs: Array, choices: Sequence[str], feedback: str = "full", seed: int = 0) -> Replay:
    """`costs` has a row per round and a column per choice, within [0, 1]."""
    full, rounds = feedback == "full", np.arange(1, len(costs) + 1)
    paid = np.cumsum(replay_full(costs) if full else replay_bandit(costs, seed))
    totals, bound = np.cumsum(costs, 0), Hedge.bound if full else Exp3.bound
    regret, limit = (paid - totals.min(1)) / rounds, bound(rounds, len(choices)) / rounds
    return Replay(
        feedback, choices, int(totals[-1].argmin()), float(paid[-1] / len(costs)), regret, limit
    )


def greedy_costs(graphs: Sequence[Graph], curves: Sequence[Curve], net: Array) -> Array:
    """Return the share of each graph's weight that the set misses, at each p of the net."""
    pairs = zip(graphs, curves, strict=True)
    return np.array([1 + curve.at(net) / (graph.weights.sum() or 1) for graph, curve in pairs])
