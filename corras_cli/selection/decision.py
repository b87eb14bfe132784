"""What a selector says about one instance."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.decide.policy import Choices
from corras_cli.core.decide.simulation import Schedules
from corras_cli.core.measure import Measure


@dataclass(frozen=True)
class Slice:
    solver: str
    seconds: float
    """The length, in the unit of the training data. It is infinite for quality scores."""
    before_features: bool = False
    """Whether it starts before the features are known."""
    core: int = 0
    start: float = 0.0
    """The sum of its core's earlier slices."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"seconds": self.seconds if self.seconds < math.inf else None}


@dataclass(frozen=True)
class Decision:
    instance: str | None
    ranking: tuple[str, ...]
    """The solvers, best first."""
    schedule: tuple[Slice, ...] | None = None
    """Core by core, in running order. None for quality scores on one core."""
    details: Mapping[str, Mapping[str, float | None]] = field(default_factory=dict)
    familiar: bool = True
    """Whether the instance is like any that the model was trained on."""

    @property
    def best(self) -> str:
        return self.ranking[0]

    def to_json(self) -> dict[str, Any]:
        return {
            "instance": self.instance,
            "ranking": list(self.ranking),
            "schedule": self.schedule and [piece.to_json() for piece in self.schedule],
            "details": self.details,
            "familiar": self.familiar,
        }


def _tidy(time: float) -> float:
    """Remove the rounding error of scaling, so that 0.3 isn't 0.30000000000000004."""
    return float(f"{time:.12g}")


@dataclass(frozen=True)
class Terms:
    """How to turn the core's numbered solvers and scaled values back into the user's terms."""

    solvers: tuple[str, ...]
    measure: Measure
    scores: tuple[float, float]
    """The quality scores that 0 and 1 stand for."""
    passed_over: tuple[str, ...] | None = ()
    """The solvers of the training data that `--keep` left out; None if the file doesn't say."""

    def unscaled(self, values: Array) -> Array:
        """Turn scaled values into times in the data's unit, or into quality scores."""
        best, worst = (0, self.measure.cutoff) if self.measure.cutoff else self.scores
        return np.asarray(best + values.astype(float) * (worst - best))

    def names(self, solvers: Array) -> tuple[str, ...]:
        return tuple(map(self.solvers.__getitem__, solvers.tolist()))

    def slices(self, opening: Schedules, rest: Schedules, row: int = 0) -> tuple[Slice, ...]:
        """List each core's slices: those that start before the features, and then the rest."""
        cutoff, slices = self.measure.cutoff or math.inf, []
        parts = [
            (opening.solver[row].tolist(), opening.length[row].tolist(), True),
            (rest.solver[row].tolist(), rest.length[row].tolist(), False),
        ]
        for core in range(rest.solver.shape[1]):
            start = 0.0
            for solvers, lengths, early in parts:
                for solver, length in zip(solvers[core], lengths[core], strict=True):
                    if length > 0:
                        seconds = _tidy(length * cutoff)
                        slices.append(Slice(self.solvers[solver], seconds, early, core, start))
                        start = _tidy(start + seconds)
        return tuple(slices)

    def _details(self, choices: Choices) -> dict[str, Array]:
        score, value = choices.ranking.score, self.unscaled(choices.expected)
        if choices.solves is not None:
            return {"score": score, "expected_seconds": value, "solve_probability": choices.solves}
        blank = np.full(score.shape, None)
        timeless = {"expected_seconds": blank, "solve_probability": blank}
        return {"score": score, **timeless, "expected_quality": value}

    def rankings(
        self, order: Array, instances: Sequence[str | None], familiar: Array
    ) -> Iterator[Decision]:
        """Yield decisions without details or schedules."""
        for place, instance in enumerate(instances):
            names = self.names(order[place % len(order)])
            yield Decision(instance, names, familiar=bool(familiar[place]))

    def decisions(
        self, choices: Choices, instances: Sequence[str | None], familiar: Array
    ) -> Iterator[Decision]:
        tables, order, plan = self._details(choices), choices.ranking.order, choices.plan
        keys = list(tables)
        ranked = np.dstack([np.take_along_axis(table, order, 1) for table in tables.values()])
        for place, instance in enumerate(instances):
            # Without features, one row serves every instance.
            row = place % len(order)
            names = self.names(order[row])
            # With no loop in Python, since this runs for each solver on each instance.
            own = map(dict, map(zip, repeat(keys), ranked[row].tolist()))
            details = dict(zip(names, own, strict=True))
            schedule = self.slices(plan.opening, plan.rest, row) if plan else None
            yield Decision(instance, names, schedule, details, bool(familiar[place]))
