"""Is an instance like any that the model was trained on?

It is if some training instance is about as near to it as they are to each other. Distances are
between the values' places among the training values, whitened: a combination that training never
showed counts for more than a step along the way in which instances usually differ.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array, Generator, batches
from corras_cli.core.copies import equal_rows
from corras_cli.core.models.preprocessing import HUGE, MISSING_RANK

QUANTILES = 33
"""A model file holds this many quantiles of each feature."""
_BATCH = 256


def places(features: Array, quantiles: Array) -> Array:
    """Return each value's place among the training values, on [0, 1]."""
    values, marks = np.clip(features, -HUGE, HUGE), quantiles.T[:, None]
    below = (marks < values).sum(0, np.uint8) + (marks <= values).sum(0, np.uint8)
    return np.where(np.isnan(features), MISSING_RANK, below / (2 * QUANTILES))


def _quantiles(features: Array) -> Array:
    ordered = np.sort(np.clip(features, -HUGE, HUGE), 0).T
    last = np.maximum((~np.isnan(ordered)).sum(1, keepdims=True) - 1, 0)
    return np.take_along_axis(ordered, np.round(np.linspace(0, 1, QUANTILES) * last).astype(int), 1)


def _whitening(centred: Array) -> Array:
    squares, directions = np.linalg.eigh(centred.T @ centred)
    ridge = method.WHITENING_RIDGE * squares.sum() / max(len(squares), 1) + 1e-9
    return np.asarray(directions / np.sqrt(squares + ridge))


def _nearest(rows: Array, points: Array) -> Array:
    """Return each row's squared distance to the nearest point."""
    partial = np.vecdot(points, points) - 2 * rows @ points.T
    return np.asarray(partial.min(1) + np.vecdot(rows, rows))


def _reach(whitened: Array) -> float:
    """Return the squared distance within which nearly every centred point has another.

    Each point is measured as if the whitening had been fitted without it (Sherman and Morrison).
    """
    products = whitened @ whitened.T
    own = np.diag(products)[:, None]
    spare = np.maximum(1 - own - 1 / len(own), 1e-6)
    distances = own + own.T - 2 * products + (own - products) ** 2 / spare
    np.fill_diagonal(distances, np.inf)
    return float(np.quantile(distances.min(1), 1 - method.UNFAMILIAR_SHARE, method="higher"))


def _with_outliers(points: Array, others: Iterable[Array], reach: float) -> Array:
    """Add the other instances that are out of the sample's reach, such as small families."""
    for rows in others:
        points = np.vstack([points, rows[_nearest(rows, points) > reach]])
        if len(points) > method.MOST_WITH_STRAYS:
            break
    return points


@dataclass(frozen=True, eq=False)
class Familiarity:
    quantiles: Array
    """F × QUANTILES of the training values, from the least to the greatest; NaN if unknown."""
    whitening: Array
    """F × directions."""
    points: Array
    """A sample of the distinct training instances, whitened."""
    reach: float
    blanks_are_usual: bool
    """Whether the extractor often gave no features at all."""

    @classmethod
    def fit(cls, features: Array, importance: Array, rng: Generator) -> "Familiarity":
        quantiles, order = _quantiles(features), rng.permutation(len(features))
        sample = places(features[order[: method.MOST_LANDMARKS]], quantiles)
        # Each copy would be the other's nearest, and leave no room for a new instance.
        sample = sample[np.unique(equal_rows(sample))]
        compared = np.argsort(-importance, kind="stable")[: method.MOST_COMPARED]
        centred, whitening = sample - sample.mean(0), np.zeros((features.shape[1], len(compared)))
        whitening[compared] = _whitening(centred[:, compared])
        reach = _reach((centred @ whitening).astype(np.float32))
        rest = order[method.MOST_LANDMARKS :]
        others = (
            places(features[rest[b]], quantiles) @ whitening for b in batches(len(rest), _BATCH)
        )
        points = _with_outliers(sample @ whitening, others, reach)
        blanks = bool(np.isnan(features).all(1).mean() > method.USUAL_BLANKS)
        return cls(
            quantiles, whitening.astype(np.float32), points.astype(np.float32), reach, blanks
        )

    def __call__(self, features: Array) -> Array:
        """Mark the familiar instances. Values far beyond the training range are checked apart."""
        if not features.shape[1]:
            return np.ones(len(features), bool)
        values = np.clip(features, -HUGE, HUGE)
        low, high = self.quantiles[:, 0], self.quantiles[:, -1]
        margin = method.WILD_SPANS * (high - low)
        wild = (values < low - margin) | (values > high + margin)
        familiar = wild.mean(1) <= method.MOST_WILD
        familiar &= self.blanks_are_usual | ~np.isnan(features).all(1)
        if len(self.points):
            rows = places(features, self.quantiles) @ self.whitening
            familiar &= _nearest(rows, self.points.astype(float)) <= self.reach
        return np.asarray(familiar)
