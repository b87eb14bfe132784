"""The linear model on the features and all of their products, standardised after expansion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corras_cli.core.arrays import Array, batches
from corras_cli.core.models import linear
from corras_cli.core.models.base import Fit, ModelKind
from corras_cli.core.models.preprocessing import deviations
from corras_cli.core.runs import Runs
from corras_cli.core.settings import Settings
from corras_cli.errors import InputError

MOST_CELLS = 200_000_000
"""A fit's terms and weights may take this many numbers, which is 1.6 GB."""
BATCH_CELLS = 4_000_000
"""Scoring expands this many terms at once."""


def _term_count(width: int) -> int:
    return width * (width + 3) // 2


def expand(columns: Array) -> Array:
    """Return the columns, followed by x_i · x_j for i ≤ j."""
    count, width = columns.shape
    terms = np.empty((_term_count(width), count))
    terms[:width] = columns.T
    start = width
    for first in range(width):
        np.multiply(terms[first], terms[first:width], out=terms[start : start + width - first])
        start += width - first
    return terms.T


@dataclass(frozen=True, eq=False)
class Quadratic:
    weights: Array
    """Terms × K, with the terms' standardisation folded in."""
    intercept: Array

    def scores(self, columns: Array) -> Array:
        parts = batches(len(columns), BATCH_CELLS // len(self.weights))
        return np.concatenate([expand(columns[p]) @ self.weights + self.intercept for p in parts])


def fit(
    columns: Array, runs: Runs, settings: Settings, lambdas: Sequence[float], threads: int
) -> list[Fit]:
    count, width = columns.shape
    cells = _term_count(width) * (count + runs.values.shape[1] * len(lambdas))
    if cells > MOST_CELLS:
        raise InputError(
            f"A quadratic model of {width:,} features on {count:,} instances needs {cells:,} "
            f"numbers, past the limit of {MOST_CELLS:,}. Use fewer features, or another model."
        )
    terms = expand(columns)
    mean = terms.mean(0)
    terms -= mean
    scale = deviations(terms, mean)
    terms /= scale
    first, second = np.triu_indices(width)
    fits = []
    for plain in linear.fit(terms, runs, settings, lambdas, threads):
        assert isinstance(plain.model, linear.Linear)
        own, products = np.split(plain.importance, [width])
        importance = own + np.bincount(first, products / 2) + np.bincount(second, products / 2)
        weights = plain.model.weights / scale[:, None]
        quadratic = Quadratic(weights, plain.model.intercept - mean @ weights)
        fits.append(Fit(quadratic, importance, plain.convergence))
    return fits


KIND = ModelKind(fit, linear.KIND.options, standardised=False)
