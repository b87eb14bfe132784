"""A fitted selector as arrays: from features to rankings, expectations and schedules."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array, batches, reuse_freed_memory
from corras_cli.core.decide import ranking
from corras_cli.core.decide.experience import Experience
from corras_cli.core.decide.ranking import Ranking
from corras_cli.core.decide.replanning import Replanner, Request, expected_team
from corras_cli.core.decide.simulation import Plan, Schedules
from corras_cli.core.models.base import Convergence, Scorer, Weigher
from corras_cli.core.models.neighbours import Neighbours, ScoreSpace
from corras_cli.core.models.preprocessing import Encoder
from corras_cli.core.models.tree import Tree

BATCH_ROWS, BATCH_CELLS = 256, 2_000_000
"""A batch has at most this many rows and neighbours' outcomes, which bounds the memory."""


class PolicyName(StrEnum):
    """The ways to use a selector, as `--policy` and the advice of `evaluate` name them."""

    schedule = "schedule"
    top_pick = "top-pick"
    fixed = "fixed"


@dataclass(frozen=True, eq=False)
class Choices:
    """A policy's answers for a batch. If it uses no features, each array has one row."""

    ranking: Ranking
    expected: Array
    """B × K: the time until the solver ends or is stopped, or its quality score, both scaled."""
    solves: Array | None
    """B × K: the chance to solve, or None for quality scores."""
    plan: Plan | None

    def take(self, rows: Array) -> "Choices":
        solves = None if self.solves is None else self.solves[rows]
        plan = self.plan and self.plan.take(rows)
        return Choices(self.ranking.take(rows), self.expected[rows], solves, plan)


@dataclass(frozen=True, eq=False)
class Policy:
    experience: Experience
    early: Schedules
    """The slices that come before the features where there is one core."""
    encoder: Encoder | None = None
    model: Scorer | Weigher | None = None
    """This is None where there are no features to learn from."""
    space: ScoreSpace | None = None
    raw_scores: bool = False
    """Rank by the model's scores as they are, as the paper does."""
    lambda_: float | None = None
    convergence: Convergence | None = None
    top_pick_only: bool = False
    """Give all of the time to the first solver of the ranking. A model file doesn't store this."""

    @cached_property
    def everything(self) -> Request:
        """Return the usual request: all solvers, on one core, from the start."""
        return Request(np.ones(len(self.experience.means), bool))

    def without_costs(self) -> "Policy":
        free = replace(self.experience, feature_cost=np.zeros_like(self.experience.feature_cost))
        return replace(self, experience=free, early=Schedules.empty())

    def without_features(self) -> "Policy":
        return Policy(self.without_costs().experience, Schedules.empty())

    def batches(self, count: int) -> list[slice]:
        reuse_freed_memory()
        cells = method.MOST_NEIGHBOURS * len(self.experience.means)
        return batches(count, min(BATCH_ROWS, BATCH_CELLS // cells))

    def _scores(self, features: Array) -> Array:
        assert self.encoder and isinstance(self.model, Scorer)
        return self.model.scores(self.encoder(features))

    def neighbours(self, features: Array) -> Neighbours:
        if self.model is None or self.encoder is None:
            return self.experience.everyone
        if isinstance(self.model, Scorer):
            assert self.space
            return self.space.neighbours(self._scores(features))
        return self.model.neighbours(self.encoder(features))

    def _leaves(self, features: Array) -> tuple[Neighbours, Array]:
        """Return the leaves reached, and each instance's, so that each answer is made only once."""
        assert self.encoder and isinstance(self.model, Tree)
        reached, rows = np.unique(self.model.leaf_of(self.encoder(features)), return_inverse=True)
        return self.model.leaves.take(reached), rows

    def _sharpened(self, near: Neighbours) -> Neighbours:
        """A tree's leaf has pooled weights that were sharpened already."""
        return near if isinstance(self.model, Tree) else near.sharpened()

    def rank(self, features: Array, allowed: Array) -> Ranking:
        if self.raw_scores:
            return ranking.by_scores(self._scores(features), self.experience, allowed)
        if isinstance(self.model, Tree):
            leaves, rows = self._leaves(features)
            return self.rank_by(leaves, allowed).take(rows)
        return self.rank_by(self.neighbours(features), allowed)

    def rank_by(self, near: Neighbours, allowed: Array) -> Ranking:
        if self.model is None:
            return ranking.by_means(self.experience, allowed)
        return ranking.by_neighbours(self._sharpened(near), self.experience, allowed)

    def choose(self, features: Array, request: Request, costs: Array | None = None) -> Choices:
        """Rank and plan. `costs` are what each instance's features took, where that is known."""
        if isinstance(self.model, Tree) and (costs is None or request.cores == 1):
            leaves, rows = self._leaves(features)
            return self.choose_by(leaves, request).take(rows)
        ranked = self.rank(features, request.allowed) if self.raw_scores else None
        return self.choose_by(self.neighbours(features), request, costs, ranked)

    def choose_by(
        self,
        near: Neighbours,
        request: Request,
        costs: Array | None = None,
        ranked: Ranking | None = None,
    ) -> Choices:
        ranked = ranked or self.rank_by(near, request.allowed)
        plan = self.plan(near, ranked.order, request, costs)
        return Choices(ranked, *self.experience.expect(near), plan)

    def plan(
        self, near: Neighbours, order: Array, request: Request, costs: Array | None = None
    ) -> Plan | None:
        """Plan by the neighbours and the ranking's `order`. Scores on one core need no plan."""
        if self.top_pick_only and self.experience.timed:
            alone = Schedules.single(order[:, 0])
            return Plan.at_once(Schedules(alone.solver, alone.length - (request.elapsed or 0)))
        if not self.experience.timed:
            if request.cores == 1 or self.top_pick_only:
                return None
            team = expected_team(self.experience, near, request.allowed, request.cores)
            return Plan.at_once(Schedules.side_by_side(team))
        if self.model is None:
            near, costs = near.thinned(method.STATIC_NEIGHBOURS), None
        else:
            plenty = len(self.experience.values) > method.PLENTY_OF_INSTANCES
            most = method.PLENTY_NEIGHBOURS if plenty else method.PLANNING_NEIGHBOURS
            if isinstance(self.model, Tree):
                # A leaf's schedule serves many unlike instances.
                most = method.MOST_NEIGHBOURS
            near = self._sharpened(near).focused(most, self.experience.contested)
        replanner = Replanner(self.experience, near, order, request, self.opening(request))
        return replanner.from_start(costs) if request.elapsed is None else replanner.from_now()

    def opening(self, request: Request) -> Schedules:
        """Return what runs before the features: early slices, or fixed solvers beside core 0.

        Where each solver has a core to itself, core 0 has one too.
        """
        if request.cores == 1:
            kept = request.allowed[self.early.solver[0, 0]]
            return Schedules(self.early.solver[..., kept], self.early.length[..., kept])
        opening = Schedules.idle(1, request.cores, 1)
        if self.model is None:
            return opening
        if request.all_at_once:
            first = 0
            (team,) = ranking.by_means(self.experience, request.allowed).order
        else:
            everyone = self.experience.everyone.thinned(method.STATIC_NEIGHBOURS)
            first = 1
            (team,) = expected_team(self.experience, everyone, request.allowed, request.cores - 1)
        cores = slice(first, first + len(team))
        opening.solver[0, cores, 0], opening.length[0, cores, 0] = team, 1
        return opening
