"""A planner turns a model's schedules for one instance into seconds."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from corras_cli.core.decide.replanning import Request
from corras_cli.core.decide.runtime_noise import survival
from corras_cli.core.method import MOST_FEATURE_TIME
from corras_cli.portfolio.attempts import Attempt
from corras_cli.portfolio.racing.feature_reader import InstanceFeatures
from corras_cli.selection.decision import Decision, Slice
from corras_cli.selection.selector import Selector

Lane = list[tuple[str, float]]
"""A lane has a core's solvers in running order, with their seconds: infinite for all the rest."""
Lanes = dict[int, Lane]

_AN_INSTANT = 1e-9
"""A plan that is made at the cutoff still needs a length to be scaled by."""


@dataclass(frozen=True)
class RaceState:
    left: float
    """These seconds are left until the cutoff."""
    dropped: Collection[str] = ()
    tried: Mapping[str, float] = field(default_factory=dict)
    """Each solver has had these seconds."""
    running: Mapping[int, str] = field(default_factory=dict)
    """Each busy core has this solver."""


@dataclass(frozen=True)
class Planner:
    selector: Selector
    unit: float
    """The model's unit of time has this many seconds."""
    cores: int
    solvers: Sequence[str]
    """Only these solvers may run."""

    @property
    def model_cutoff(self) -> float:
        return self.selector.measure.require_cutoff("`corras run`")

    def _lanes(self, slices: Sequence[Slice], scale: float, open_ended: Collection[int]) -> Lanes:
        lanes: Lanes = {core: [] for core in range(self.cores)}
        for piece in slices:
            lanes[piece.core].append((piece.solver, piece.seconds * scale))
        for core in open_ended:
            if lanes[core]:
                last, _ = lanes[core].pop()
                lanes[core].append((last, math.inf))
        return lanes

    @cached_property
    def _request(self) -> Request:
        return self.selector.request(self.solvers, cores=self.cores)

    @cached_property
    def _early(self) -> list[Slice]:
        return self.selector.presolve(self.solvers, cores=self.cores)

    def _early_scale(self, cutoff: float) -> float:
        """Return the early slices' unit in seconds, which shrinks under a shorter cutoff."""
        return min(self.unit, cutoff / self.model_cutoff)

    def opening(self, cutoff: float) -> Lanes:
        """Return what runs before the features, which core 0 computes after its own slices."""
        open_ended = range(0 if self._request.all_at_once else 1, self.cores)
        return self._lanes(self._early, self._early_scale(cutoff), open_ended)

    def _ask(self, features: InstanceFeatures, request: Request) -> Decision:
        if features.values is None:
            return self.selector.decide_fixed(request)
        return next(self.selector.decide_rows(features.values, [None], request))

    def settles(self, attempt: Attempt) -> bool:
        """Tell whether a successful run leaves the others nothing to do."""
        return True

    def decide(self, features: InstanceFeatures, state: RaceState) -> Decision:
        cutoff = self.model_cutoff
        elapsed = min(max(cutoff - state.left / self.unit, 0), MOST_FEATURE_TIME * cutoff)
        spent = {solver: seconds / self.unit for solver, seconds in state.tried.items()}
        request = self.selector.request(
            self.solvers, state.dropped, elapsed, self.cores, spent, state.running
        )
        return self._ask(features, request)

    def chance(self, features: InstanceFeatures, cutoff: float) -> float | None:
        """Return the share of similar training instances that the whole schedule would solve."""
        policy, solvers = self.selector.policy, self.selector.solvers
        given = np.zeros(len(solvers))
        for piece in self.from_start(features, cutoff).schedule or ():
            given[solvers.index(piece.solver)] += piece.seconds / self.unit / self.model_cutoff
        experience = policy.experience
        near = (
            experience.everyone if features.values is None else policy.neighbours(features.values)
        )
        # Nothing is known of runs that are longer than the model's cutoff.
        fails = survival(experience.values[near.index[0]], np.minimum(given, 1)).prod(1)
        return float(np.clip(1 - near.weight[0] @ fails, 0, 1))

    def lanes(self, decision: Decision, left: float) -> Lanes:
        """Return the decision's lanes, stretched or shrunk to the seconds that are left."""
        slices = decision.schedule or ()
        planned = max(piece.start + piece.seconds for piece in slices)
        return self._lanes(slices, left / planned, range(self.cores))

    def from_start(self, features: InstanceFeatures, cutoff: float) -> Decision:
        """Return the model's whole schedule, as `corras select` shows it, fitted to the cutoff."""
        decision = self._ask(features, self._request)
        early = sum(piece.seconds for piece in self._early) if self.cores == 1 else 0
        moments = [0, early, self.model_cutoff], [0, early * self._early_scale(cutoff), cutoff]
        schedule = []
        for piece in decision.schedule or ():
            start, end = np.interp([piece.start, piece.start + piece.seconds], *moments).tolist()
            schedule.append(replace(piece, start=round(start, 9), seconds=round(end - start, 9)))
        return replace(decision, schedule=tuple(schedule))


class QualityPlanner(Planner):
    """A model of scores knows nothing of time, so each solver keeps its core to the end."""

    def opening(self, cutoff: float) -> Lanes:
        return {core: [] for core in range(self.cores)}

    def from_start(self, features: InstanceFeatures, cutoff: float) -> Decision:
        return self.decide(features, RaceState(cutoff))

    def chance(self, features: InstanceFeatures, cutoff: float) -> None:
        return None

    def settles(self, attempt: Attempt) -> bool:
        return attempt.proves_optimum or (attempt.objective is None and bool(attempt.says))

    def decide(self, features: InstanceFeatures, state: RaceState) -> Decision:
        request = self.selector.request(self.solvers, state.dropped, cores=self.cores)
        decision = self._ask(features, request)
        team = [piece.solver for piece in decision.schedule or ()] or [decision.best]
        waiting = [name for name in team if name not in state.running.values()]
        free = (core for core in range(self.cores) if core not in state.running)
        places = sorted([*state.running.items(), *zip(free, waiting, strict=False)])
        seconds = max(state.left, _AN_INSTANT)
        return replace(
            decision, schedule=tuple(Slice(name, seconds, core=core) for core, name in places)
        )
