"""From raw features to the columns that a model sees. Fitted on training data alone."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from corras_cli.core.arrays import Array, known_mean

MOST_KNOTS = 512
"""A feature's ranks are interpolated between at most this many values, to keep models small."""
MOST_LEVELS = 32
"""Only this many of a text feature's values get a column, the commonest first."""
MISSING_RANK = -0.1
"""A missing value ranks just below the range, so that a model can tell it from a small one."""
HUGE = 1e60
"""Beyond this a value counts as infinite, so that squares of products can't overflow."""
FAR_OUT = 1e6
"""Values are clipped at this many deviations, or single precision could overflow."""


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each value's rank among the training values, on [0, 1]: real features span many orders."""

    knots: Array
    ranks: Array
    bounds: Array
    """Column j has the knots bounds[j] : bounds[j + 1]."""

    @classmethod
    def fit(cls, columns: Array) -> "Ranks":
        ordered = np.sort(columns.T.copy())
        # No NaN equals another, so each starts a run of equal values too, and ends the one before.
        starts = np.ones(ordered.shape, bool)
        starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
        known = ~np.isnan(ordered)
        lengths = np.diff(np.flatnonzero(starts), append=starts.size)[known[starts]]
        starts &= known
        column, place = np.divmod(np.flatnonzero(starts), len(columns))
        ranks, counts = (place + lengths / 2) / known.sum(1)[column], starts.sum(1)
        kept, ends = counts[column] <= MOST_KNOTS, np.cumsum(counts)
        marks = np.linspace(0, 1, MOST_KNOTS // 2)
        for start, end in np.column_stack([ends - counts, ends])[counts > MOST_KNOTS]:
            # The knots on both sides of each step, so that a heavy tie keeps its place.
            after = np.searchsorted(ranks[start:end], marks)
            kept[start:end][np.clip([after - 1, after], 0, end - start - 1)] = True
        bounds = np.searchsorted(column[kept], np.arange(len(ordered) + 1))
        return cls(ordered[starts][kept], ranks[kept], bounds)

    def __call__(self, columns: Array) -> Array:
        ranks = np.empty(columns.shape)
        for place, (start, end) in enumerate(pairwise(self.bounds.tolist())):
            knots = slice(start, end)
            ranks[:, place] = np.interp(columns[:, place], self.knots[knots], self.ranks[knots])
        return np.where(np.isnan(columns), MISSING_RANK, ranks)


@dataclass(frozen=True, eq=False)
class Imputer:
    """A value that is missing or infinite becomes the mean."""

    mean: Array

    @classmethod
    def fit(cls, columns: Array) -> "Imputer":
        return cls(known_mean(np.where(np.abs(columns) < HUGE, columns, np.nan), 0, 0))

    def __call__(self, columns: Array) -> Array:
        return np.where(np.abs(columns) < HUGE, columns, self.mean)


@dataclass(frozen=True, eq=False)
class Standardiser:
    mean: Array
    scale: Array

    @classmethod
    def fit(cls, columns: Array) -> "Standardiser":
        mean = columns.mean(0)
        return cls(mean, deviations(columns - mean, mean))

    def __call__(self, columns: Array) -> Array:
        standard: Array = np.clip((columns - self.mean) / self.scale, -FAR_OUT, FAR_OUT)
        return standard


Stage = Ranks | Imputer | Standardiser


def deviations(centred: Array, mean: Array) -> Array:
    """Return each column's standard deviation, or inf, which silences it, if it is constant."""
    deviation = np.sqrt(np.einsum("nf,nf->f", centred, centred) / len(centred))
    return np.where(deviation > 1e-13 * np.abs(mean) + 1e-60, deviation, np.inf)


def _common_levels(codes: Array) -> list[float]:
    found, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    levels: list[float] = found[np.argsort(-counts, kind="stable")[:MOST_LEVELS]].tolist()
    return levels


@dataclass(frozen=True, eq=False)
class Encoder:
    source: Array
    """The feature behind each column. Features that never vary have no column."""
    level: Array
    """For a text feature, the code that the column indicates; NaN for a number."""
    stages: tuple[Stage, ...]

    @classmethod
    def fit(
        cls, features: Array, text: Collection[int], allowed: Array, rank: bool, standardise: bool
    ) -> tuple["Encoder", Array]:
        """Return the encoder of the allowed features, and the training features under it."""
        pairs = [
            (place, level)
            for place in allowed.tolist()
            for level in (_common_levels(features[:, place]) if place in text else [np.nan])
        ]
        source, level = np.reshape(pairs, (-1, 2)).T
        columns = cls(source.astype(int), level, ())(features)
        missing = np.isnan(columns)
        varies = np.fmax.reduce(columns) > np.fmin.reduce(columns)
        # To the rank transform, being missing is itself a value.
        varies |= rank & missing.any(0) & ~missing.all(0)
        columns = columns[:, varies]
        stages: list[Stage] = []
        for stage, wanted in ((Ranks, rank), (Imputer, not rank), (Standardiser, standardise)):
            if wanted:
                stages.append(stage.fit(columns))
                columns = stages[-1](columns)
        return cls(source[varies].astype(int), level[varies], tuple(stages)), columns

    def __call__(self, features: Array) -> Array:
        columns = np.clip(features[:, self.source], -HUGE, HUGE)
        text = ~np.isnan(self.level)
        columns[:, text] = columns[:, text] == self.level[text]
        for stage in self.stages:
            columns = stage(columns)
        return columns
