"""Growing extremely randomised trees (Geurts et al.), many at once.

A node draws one threshold for each of its tree's columns, between the least and the greatest value
there, and splits where that removes the most squared error. Nodes of like size, from all of the
trees, are split together, so the work is a few matrix products and no loop over nodes.
"""

from dataclasses import dataclass

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array, Generator, batches, places_in_groups
from corras_cli.core.models.trees import Trees

LIKE_SIZE = 0.6
"""Nodes down to this share of the largest are padded to its size, and split along with it."""
LEVEL, PADDING = np.uint16, 2**16 - 1
"""While trees grow, a value is one of the levels below `PADDING`, which take half the memory."""


@dataclass(frozen=True, eq=False)
class TreeData:
    """What one tree is grown from."""

    rows: Array
    columns: Array
    targets: Array
    """These are for all N rows, and their variances sum to about one."""
    leaf_size: int


def best_splits(
    values: Array, targets: Array, sizes: Array, leaf_sizes: Array, rng: Generator
) -> tuple[Array, Array, Array]:
    """Return each node's column, cut and removed error, which is zero where no split is possible.

    `values` are levels, as members × nodes × columns, and `targets` are members × nodes × targets.
    Past a node's size, which is under 256, its values are `PADDING` and its targets zero.
    """
    # Adding 1 wraps the padding round to 0, so that it is never the greatest.
    low, high = values.min(0), (values + 1).max(0) - 1
    lots = rng.integers(2**16, size=low.shape, dtype=np.uint32)
    cuts = low + ((high - low) * lots >> 16).astype(LEVEL)
    goes_left = values <= cuts
    left = goes_left.view(np.uint8).sum(0, np.uint8).astype(np.float32)
    size, least = np.array([sizes, leaf_sizes], np.float32)[..., None]
    targets -= targets.sum(0) / size
    # With centred targets, a split removes |sum on the left|² · n / (n_left · n_right).
    sums = targets.transpose(1, 2, 0) @ goes_left.astype(np.float32).transpose(1, 0, 2)
    gains, product = np.einsum("ntc,ntc->nc", sums, sums), left * (size - left)
    gains *= product >= least * (size - least)
    gains /= np.maximum(product, 1)
    nodes, column = np.arange(len(gains)), gains.argmax(1)
    return column, cuts[nodes, column], gains[nodes, column] * sizes


class _Nodes:
    """The nodes of all of the trees, which begin as their roots, with room for all that may come.

    The trees' rows are numbered one tree after the other, and the number after the last pads.
    A node's members are a stretch of `pool`, to which each split adds those of its children.
    """

    def __init__(self, trees: int, height: int) -> None:
        self.roots, self.count, self.height = np.arange(trees), trees, height
        self.padding = self.filled = trees * height
        self.pool = np.empty(16 * self.filled, np.intp)
        self.pool[: self.filled] = np.arange(self.filled)
        room = 2 * self.filled
        self.start, self.size, self.tree = np.empty((3, room), np.intp)
        self.start[:trees], self.size[:trees] = self.roots * height, height
        self.tree[:trees], self.children = self.roots, np.empty((2, room), np.intp)
        self.column, self.cut = np.full(room, -1, np.int32), np.zeros(room, LEVEL)

    def members(self, nodes: Array) -> Array:
        """Return nodes × members, padded to the size of the largest node."""
        sizes = self.size[nodes]
        width, step = int(sizes.max()), self.pool.itemsize
        # These are sliding windows, which numpy's own function takes far longer to set up.
        windows = np.ndarray((self.filled, width), np.intp, self.pool, 0, (step, step))
        members: Array = windows[self.start[nodes]]
        np.putmask(members, np.arange(width) >= sizes[:, None], self.padding)
        return members

    def divide(self, nodes: Array, members: Array, goes_left: Array) -> Array:
        """Give each node two children, and return them all."""
        sides = np.array([goes_left, (members != self.padding) ^ goes_left])
        sizes = sides.sum(2).ravel()
        new, ends = slice(self.count, self.count + len(sizes)), self.filled + np.cumsum(sizes)
        if ends[-1] + self.height > len(self.pool):
            self.pool = np.append(self.pool, np.empty(ends[-1], np.intp))
        parts = [members.compress(side.ravel()) for side in sides]
        np.concatenate(parts, out=self.pool[self.filled : ends[-1]])
        self.start[new], self.size[new] = ends - sizes, sizes
        self.tree[new].reshape(2, -1)[:] = self.tree[nodes]
        self.count, self.filled, children = new.stop, ends[-1], np.arange(new.start, new.stop)
        self.children[:, nodes] = children.reshape(2, -1)
        return children

    def finished(self, rows: Array, low: Array, step: Array) -> Trees:
        """Return the trees, with cuts turned back into values by each column's `low` and `step`."""
        used = slice(self.count)
        column = self.column[used].copy()
        threshold = (low[column] + (self.cut[used] + 0.5) * step[column]).astype(np.float32)
        # The rows came in random order, so a leaf's first members are a sample of it.
        kept = np.where(column < 0, np.minimum(self.size[used], method.MOST_MEMBERS), 0)
        members = rows[self.pool[np.repeat(self.start[used], kept) + places_in_groups(kept)]]
        links = np.where(kept > 0, (np.cumsum(kept) - kept, kept), self.children[:, used]).T
        return Trees(
            self.roots, column, threshold, links.astype(np.int32, "C"), members.astype(np.int32)
        )


def grow(samples: list[TreeData], columns: Array, rng: Generator) -> tuple[Trees, Array]:
    """Return a tree for each sample, all of one shape, and the error that each column removes."""
    height, width = len(samples[0].rows), len(samples[0].columns)
    low = columns.min(0)
    step = np.maximum(columns.max(0) - low, 1e-9) / (PADDING - 1)
    levels = np.rint((columns - low) / step).T.astype(LEVEL, "C")
    # The trees' rows lie one after the other, and a last row pads.
    values = np.full((len(samples) * height + 1, width), PADDING, LEVEL)
    targets = np.zeros((len(values), samples[0].targets.shape[1]), np.float32)
    for one, own in zip(samples, batches(len(values) - 1, height), strict=True):
        # In its default mode, `take` writes to a buffer first.
        levels[one.columns].T.take(one.rows, 0, values[own], "clip")
        one.targets.take(one.rows, 0, targets[own], "clip")
    own_columns = np.array([sample.columns for sample in samples])
    leaf_size = np.array([sample.leaf_size for sample in samples])
    nodes, importance = _Nodes(len(samples), height), np.zeros(columns.shape[1])
    size, tree, waiting = nodes.size, nodes.tree, nodes.roots[height >= 2 * leaf_size]
    while waiting.size:
        large = size[waiting] > LIKE_SIZE * size[waiting].max()
        now, waiting = waiting[large], waiting[~large]
        members, sampled = nodes.members(now), np.minimum(size[now], method.MOST_JUDGES)
        sample = members[:, : method.MOST_JUDGES].T.copy()
        best, cut, gain = best_splits(
            values.take(sample, 0), targets.take(sample, 0), sampled, leaf_size[tree[now]], rng
        )
        gain *= size[now] / sampled
        if not (splits := np.flatnonzero(gain > method.LEAST_SPLIT_GAIN * height)).size:
            continue
        now, best, cut, members = now[splits], best[splits], cut[splits], members.take(splits, 0)
        nodes.column[now], nodes.cut[now] = own_columns[tree[now], best], cut
        importance += np.bincount(nodes.column[now], gain[splits], len(importance))
        goes_left = values.take(members * width + best[:, None]) <= cut[:, None]
        born = nodes.divide(now, members, goes_left)
        waiting = np.append(waiting, born[size[born] >= 2 * leaf_size[tree[born]]])
    return nodes.finished(np.concatenate([one.rows for one in samples]), low, step), importance
