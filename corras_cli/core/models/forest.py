"""The hybrid forest: trees that each see the data in another way.

Scouts see features at random, and say which matter. Of the rest, generalists split for all solvers
on the important features and on combinations of them, and specialists tell three solvers apart.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, repeat

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array, Generator, batches
from corras_cli.core.models.base import Fit, ModelKind
from corras_cli.core.models.growing import TreeData, grow
from corras_cli.core.models.neighbours import Neighbours
from corras_cli.core.models.targets import Targets
from corras_cli.core.models.trees import Trees
from corras_cli.core.runs import Runs
from corras_cli.core.settings import Settings

BATCH_ROWS = 32_000
"""This many trees × rows grow together: enough to pay for numpy's calls, and near the cache."""
FEW_SOLVERS, FEWER_TREES = 8, 5
"""With so few solvers, a fifth of the trees choose as well. With many, they choose worse."""


@dataclass(frozen=True, eq=False)
class Forest:
    combinations: Array
    """Columns × derived columns, on which the trees can split obliquely."""
    trees: Trees

    def neighbours(self, columns: Array) -> Neighbours:
        return self.trees.neighbours(np.hstack([columns, columns @ self.combinations]))


def _combinations(columns: Array, targets: Array, shares: Array, rng: Generator) -> Array:
    """Derive columns: sums and differences of two features, then a ridge fit's directions."""
    width = columns.shape[1]
    useful = np.argsort(-shares, kind="stable")[: method.RIDGE_FEATURES]
    centred = columns[:, useful] - columns[:, useful].mean(0)
    gram = centred.T @ centred
    ridge = np.linalg.solve(gram + method.RIDGE * np.eye(len(useful)), centred.T @ targets)
    ridge = ridge @ np.linalg.eigh(ridge.T @ gram @ ridge)[1][:, -method.RIDGE_COLUMNS :]
    # An eigenvector's sign is arbitrary, and must not steer the random splits.
    ridge *= np.where(ridge.sum(0) < 0, -1, 1)
    combinations = np.zeros((width, method.PAIR_COLUMNS + ridge.shape[1]))
    first, second = rng.choice(width, (2, method.PAIR_COLUMNS), p=shares)
    combinations[second, np.arange(method.PAIR_COLUMNS)] = rng.choice([-1, 1], method.PAIR_COLUMNS)
    combinations[first, np.arange(method.PAIR_COLUMNS)] = 1
    combinations[useful, method.PAIR_COLUMNS :] = ridge
    return combinations


def _shares(weights: Array) -> Array:
    """Turn weights into chances, none of which is quite zero."""
    lifted = weights + 1e-6 * weights.sum() + 1e-100
    return np.asarray(lifted / lifted.sum())


def _promise(runs: Runs) -> Array:
    """Give each solver a chance to be in a trio, by how often it is about the best."""
    costs = runs.scaled(runs.charged)
    near = np.exp(-method.NEARNESS * (costs - costs.min(1, keepdims=True)))
    return _shares((near / near.sum(1, keepdims=True)).mean(0) ** 2)


@dataclass(frozen=True, eq=False)
class _Grower:
    """Draws what each tree sees, and grows the trees."""

    settings: Settings
    threads: int
    rng: Generator

    def draw(self, count: int, shares: Array) -> Array:
        """Draw distinct places in proportion to their shares, by the Gumbel trick."""
        return np.argsort(-np.log(shares) - self.rng.gumbel(size=len(shares)))[:count]

    def trees(
        self, columns: Array, views: Sequence[tuple[Array, Array]]
    ) -> list[tuple[Trees, Array]]:
        """Grow a tree for each pair of columns and targets, which are all of one shape."""
        from concurrent.futures import ThreadPoolExecutor

        count, inputs = len(columns), columns.astype(np.float32)
        height = min(count, method.MOST_ROWS)
        sizes = cycle(self.settings.leaf_size * factor for factor in method.LEAF_FACTORS)
        samples = [
            TreeData(self.rng.choice(count, height, replace=False), *view, next(sizes))
            for view in views
        ]
        groups = [samples[batch] for batch in batches(len(samples), BATCH_ROWS // height)]
        # The generators are made first, so the result doesn't depend on the threads.
        tasks = groups, repeat(inputs), self.rng.spawn(len(groups))
        if self.threads == 1:
            return list(map(grow, *tasks))
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(grow, *tasks))

    def generalists(self, count: int, shares: Array, derived: int) -> Iterator[Array]:
        """Draw each generalist's columns: some features, some pairs, and the ridge's."""
        width, focused = len(shares), _shares(shares**2)
        ridge = np.arange(width + method.PAIR_COLUMNS, width + derived)[-width:]
        for _ in range(count):
            pairs = self.rng.permutation(method.PAIR_COLUMNS)[: min(width, method.TREE_PAIRS)]
            yield np.concatenate([self.draw(method.OWN_COLUMNS, focused), width + pairs, ridge])

    def specialists(
        self, count: int, shares: Array, promise: Array, targets: Callable[[Array], Array]
    ) -> Iterator[tuple[Array, Array]]:
        known: dict[bytes, Array] = {}
        for number in range(count):
            if number % method.TREES_PER_TRIO == 0:
                trio = np.sort(self.draw(method.TRIO, promise))
                if (key := trio.tobytes()) not in known:
                    known[key] = targets(trio)
            yield self.draw(method.TRIO_COLUMNS, shares), known[key]


def default_trees(instances: int, solvers: int) -> int:
    targets, rows = min(solvers, method.MOST_TARGETS), min(instances, method.MOST_ROWS)
    wanted = method.ROWS_PER_SOLVER * targets // rows
    wanted //= FEWER_TREES if solvers <= FEW_SOLVERS else 1
    return min(max(wanted, method.LEAST_TREES), method.MOST_TREES)


def grow_forest(
    columns: Array, runs: Runs, settings: Settings, lambda_: float, threads: int
) -> Fit:
    rng, width = np.random.default_rng(settings.seed), columns.shape[1]
    grower, targets = _Grower(settings, threads, rng), Targets.of(runs)
    hybrid = targets.hybrid(lambda_)
    count = settings.trees or default_trees(*runs.observed.shape)
    scouts = max(int(method.SCOUT_SHARE * count), min(count, method.LEAST_SCOUTS))
    views = [(rng.permutation(width)[: method.SCOUT_COLUMNS], hybrid) for _ in range(scouts)]
    grown = grower.trees(columns, views)
    importance = np.sum([removed for _, removed in grown], 0)
    combinations = np.zeros((width, 0))
    if later := count - scouts:
        shares = _shares(importance)
        combinations = _combinations(columns, hybrid, shares, rng)
        general = grower.generalists(later - later // 2, shares, combinations.shape[1])
        derived = np.hstack([columns, columns @ combinations])
        grown += grower.trees(derived, [(own, hybrid) for own in general])
        trios = partial(targets.hybrid, lambda_)
        special = grower.specialists(later // 2, shares, _promise(runs), trios)
        grown += grower.trees(columns, list(special))
    trees = Trees.join([trees for trees, _ in grown])

    # Even trees without a split read a column, so that the model never has none.
    read = np.isin(np.arange(width), [*np.unique(trees.column), 0]) | combinations.any(1)
    return Fit(Forest(combinations, trees), importance + read * np.finfo(np.float32).tiny)


def fit(
    columns: Array, runs: Runs, settings: Settings, lambdas: Sequence[float], threads: int
) -> list[Fit]:
    return [grow_forest(columns, runs, settings, lambda_, threads) for lambda_ in lambdas]


KIND = ModelKind(fit, ("trees", "leaf_size"), standardised=False)
