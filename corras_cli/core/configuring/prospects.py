"""What the runs so far say about where a team can still be beaten, and by whom.

A run's win is the share of the team's cost on its instance that it saves. An instance's ease is
the mean win there. A configuration's merit is the sum of its wins over the sum of the eases of
the instances that it ran on. So configurations can be compared although they met other instances,
and every run counts again, in a new way, when the team has changed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.configuring.observations import Observations
from corras_cli.core.configuring.space import Configuration

MARGIN = 1.1
"""A run must beat the team by this factor, which repeated timings seldom differ by."""
TRIFLE = 0.1
"""A win counts half on an instance that costs the team this share of its mean."""
BANDS = 5
"""Instances are put into so many bands by their cost, and each is expected to be like its band."""
PRIOR_RUNS, PRIOR_EASE = 3, 0.1
PRIOR_WINS = 1
"""Each estimate starts from so many imagined runs or wins, so that one run can't settle it."""


@dataclass(frozen=True, eq=False)
class Prospects:
    configurations: list[Configuration]
    paid: Array
    """This is the least cost of any of the team's members, on each of the N instances."""
    tried: Array
    """This marks the C × N runs that were made."""
    wins: Array
    ease: Array
    refuted: frozenset[Configuration]
    """These are not among the configurations."""

    @classmethod
    def of(cls, seen: Observations, team: Sequence[Configuration]) -> "Prospects":
        configurations = [own for own in seen.results if own not in seen.refuted]
        paid = seen.costs(team).min(0)
        tried = np.array([seen.limits[own] > 0 for own in configurations])
        saved = np.maximum(paid - MARGIN * seen.costs(configurations), 0)
        wins = saved / (paid + TRIFLE * paid.mean())
        band = np.searchsorted(np.sort(paid), paid) * BANDS // len(paid)
        band_wins, band_runs = (np.bincount(band, part.sum(0))[band] for part in (wins, tried))
        usual = (band_wins + PRIOR_RUNS * PRIOR_EASE) / (band_runs + PRIOR_RUNS)
        ease = (wins.sum(0) + PRIOR_RUNS * usual) / (tried.sum(0) + PRIOR_RUNS)
        return cls(configurations, paid, tried, wins, ease, frozenset(seen.refuted))

    @property
    def won(self) -> Array:
        return np.asarray(self.wins.sum(1))

    @property
    def expected(self) -> Array:
        """Return what an ordinary configuration would have won in each one's runs."""
        return np.asarray(self.tried @ self.ease)

    @property
    def merit(self) -> Array:
        return np.asarray((self.won + PRIOR_WINS) / (self.expected + PRIOR_WINS))

    @property
    def gain(self) -> Array:
        """Return the cost that each would save the team: as seen so far, and as expected."""
        return np.asarray(
            self.wins @ self.paid + self.merit * (~self.tried @ (self.ease * self.paid))
        )
