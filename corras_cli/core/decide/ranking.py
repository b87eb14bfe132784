"""The order of the solvers on an instance."""

from dataclasses import dataclass

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array
from corras_cli.core.decide.experience import Experience
from corras_cli.core.models.neighbours import Neighbours


@dataclass(frozen=True, eq=False)
class Ranking:
    order: Array
    """B × the allowed solvers, best first."""
    score: Array
    """B × K, by solver: the value of the rule that gave it its place. Lower is better."""

    def take(self, rows: Array) -> "Ranking":
        return Ranking(self.order[rows], self.score[rows])


def by_scores(scores: Array, experience: Experience, allowed: Array) -> Ranking:
    """Rank by the scores. Ties go to the solver with the better training mean."""
    solvers = np.flatnonzero(allowed)
    solvers = solvers[np.argsort(experience.means[solvers], kind="stable")]
    return Ranking(solvers[np.argsort(scores[:, solvers], axis=1, kind="stable")], scores)


def _two_rules(pick: Array, ranks: Array, experience: Experience, allowed: Array) -> Ranking:
    """Give the first place by `pick`, and order the rest with more weight on expected rank.

    That only raises their scores, so the scores are still in the ranking's order.
    """
    pick = pick.astype(float)
    top = by_scores(pick, experience, allowed).order[:, :1]
    first = np.arange(pick.shape[1]) == top
    rest = pick + method.ORDER_RANK_SHARE * experience.stakes * ranks
    return by_scores(np.where(first, pick, rest), experience, allowed)


def by_neighbours(neighbours: Neighbours, experience: Experience, allowed: Array) -> Ranking:
    cost, ranks = experience.mean_costs(neighbours), neighbours.mean(experience.ranks)
    pick = cost + method.PICK_RANK_SHARE * experience.stakes * ranks
    return _two_rules(pick, ranks, experience, allowed)


def by_means(experience: Experience, allowed: Array) -> Ranking:
    """Return one ranking for all instances, which the single best solver leads."""
    ranks = experience.everyone.mean(experience.ranks)
    return _two_rules(experience.means[None], ranks, experience, allowed)
