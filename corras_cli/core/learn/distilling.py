"""Growing one small tree that imitates a forest.

The tree learns from the costs that the forest expects, which are far steadier than the recorded
ones. Its options are the solvers and a sample of the forest's schedules. A split is worth what it
saves when each side takes its own best solver, plus what it saves with its own best schedule.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array, Generator, batches
from corras_cli.core.decide.greedy import core_outcomes
from corras_cli.core.decide.policy import Policy
from corras_cli.core.learn.training import Trained
from corras_cli.core.measure import PENALTY
from corras_cli.core.models.neighbours import Neighbours
from corras_cli.core.models.preprocessing import HUGE, Encoder
from corras_cli.core.models.tree import Tree, passes
from corras_cli.core.settings import Settings

MOST_LEAVES, MOST_DEPTH, LEAST_LEAF_ROWS = 32, 16, 3
MOST_ROWS, MOST_COLUMNS, SCHEDULES, CUTS = 4000, 32, 24, 16
"""These bound the time: the instances, the most important columns, the schedules on offer, and
the parts into which a column is first cut."""
SOFTNESS = 0.1
"""An option within this share of the stakes counts as partly best. A split then gains by coming
closer to a solver's niche, even where only a second split makes that solver the best."""
LEAST_SAVING = 0.003
"""Unless the size is given, each split has to bring this share of what the whole tree saves."""


@dataclass(eq=False)
class _Node:
    rows: Array
    depth: int = 0
    gain: float = 0.0
    """What the node's best test gains. The next three fields describe that test."""
    column: int = 0
    threshold: float = 0.0
    above: bool = True
    children: "tuple[_Node, ...]" = ()
    """The instances that pass the test, and those that fail it; empty for a leaf."""

    def walk(self) -> "Iterator[_Node]":
        yield self
        for child in self.children:
            yield from child.walk()


def roundest(low: float, high: float) -> float:
    """Return a number with few digits, from `low` to just under `high`, near their middle."""
    # Beside an infinite value, the number stays near the finite one.
    if low > -HUGE and high >= HUGE:
        high = min(high, low + abs(low) + 1)
    elif low <= -HUGE and high < HUGE:
        low = max(low, high - abs(high) - 1)
    middle = (low + high) / 2
    numbers = (float(f"{value:.{digits}e}") for digits in range(16) for value in (middle, low))
    return next((number for number in numbers if low <= number < high), low)


@dataclass(frozen=True, eq=False)
class _Grower:
    columns: Array
    costs: Array
    """Instances × options: first the solvers, and then any schedules."""
    solvers: int
    softness: float

    def _total(self, sums: Array, softness: Array) -> Array:
        """Add up the soft minima of the solvers' summed costs and of the schedules'."""
        total = np.zeros(len(sums))
        for options in (sums[:, : self.solvers], sums[:, self.solvers :]):
            if options.size:
                least = options.min(1)
                shares = np.exp((least[:, None] - options) / softness[:, None])
                total += least - softness * np.log(shares.sum(1))
        return total

    def _gains(self, rows: Array, passed: Array) -> Array:
        """Return the gain of each test, from a mask of rows × tests."""
        costs, sizes = self.costs[rows], passed.sum(0)
        sums, whole = passed.T.astype(np.float32) @ costs, costs.sum(0, keepdims=True)
        before = self._total(whole, self.softness * np.array([len(rows)]))
        sides = (sums, sizes), (whole - sums, len(rows) - sizes)
        after = sum(self._total(part, self.softness * np.maximum(size, 1)) for part, size in sides)
        large = np.minimum(sizes, len(rows) - sizes) >= LEAST_LEAF_ROWS
        return np.where(large, before - after, 0)

    def _node(self, rows: Array, depth: int) -> _Node:
        """Find the best column by a few cuts of each, and then its very best threshold."""
        if depth == MOST_DEPTH:
            return _Node(rows)
        # A missing value fails every test, so a column with any is tried in both directions.
        gaps = np.flatnonzero(np.isnan(self.columns[rows]).any(0))
        columns = np.append(np.arange(self.columns.shape[1]), gaps)
        values = self.columns[rows][:, columns]
        above = np.arange(len(columns)) < self.columns.shape[1]
        last = np.maximum((~np.isnan(values)).sum(0) - 1, 0)
        places = np.arange(CUTS + 1)[:, None] * last // CUTS
        cuts = np.take_along_axis(np.sort(values, 0), places, 0)
        gains = self._gains(rows, passes(values[:, None], cuts, above).reshape(len(rows), -1))
        if not gains.max() > 0:
            return _Node(rows)
        cut, best = divmod(int(gains.argmax()), len(columns))
        own, near = values[:, best], cuts[max(cut - 1, 0) : cut + 2, best]
        finer = np.unique(own[(near[0] <= own) & (own <= near[-1])])
        gains = self._gains(rows, passes(own[:, None], finer, above[best]))
        low = float(finer[gains.argmax()])
        # With no value above it, the test only asks whether the value is known.
        threshold = roundest(low, float(own[own > low].min())) if (own > low).any() else np.inf
        return _Node(rows, depth, float(gains.max()), columns[best], threshold, above[best])

    def grow(self, rows: Array, leaves: int) -> _Node:
        """Split the leaf that gains most, again and again."""
        root = self._node(rows, 0)
        ends = [root]
        while len(ends) < leaves and (node := max(ends, key=lambda end: end.gain)).gain > 0:
            passed = passes(self.columns[node.rows, node.column], node.threshold, node.above)
            node.children = tuple(
                self._node(node.rows[own], node.depth + 1) for own in (passed, ~passed)
            )
            ends.remove(node)
            ends += node.children
        return root

    def prune(self, node: _Node, price: float) -> float:
        """Undo the splits that save less than their price. Return the saving, less those prices."""

        def cost(rows: Array) -> float:
            return float(self._total(self.costs[rows].sum(0, float)[None], np.array([1e-12]))[0])

        if not node.children:
            return 0
        own = cost(node.rows) - sum(cost(child.rows) for child in node.children) - price
        saving = own + sum(self.prune(child, price) for child in node.children)
        if saving <= 0:
            node.children = ()
        return max(saving, 0)


def _option_costs(policy: Policy, near: Neighbours, rng: Generator) -> Array:
    """Return what each option would have cost on each training instance."""
    experience = policy.experience
    costs = experience.costs(experience.values)
    costs = costs + method.PICK_RANK_SHARE * experience.stakes * experience.ranks
    some = near.take(rng.permutation(len(near.index))[:SCHEDULES])
    some = some.focused(method.PLENTY_NEIGHBOURS, experience.contested)
    if not (plan := policy.choose_by(some, policy.everything).plan):
        return np.asarray(costs)
    times = np.minimum(experience.values, method.NEVER).T
    fails, takes = core_outcomes(np.broadcast_to(times, (len(some.index), *times.shape)), plan.rest)
    return np.hstack([costs, (takes + (PENALTY - 1) * fails)[:, 0].T / PENALTY])


def _leaf_neighbours(near: Neighbours, leaves: list[_Node], count: int) -> Neighbours:
    """Pool the neighbours of each leaf's instances, among `count` training instances."""
    pools = [near.take(leaf.rows) for leaf in leaves]
    weights = np.array([np.bincount(p.index.ravel(), p.weight.ravel(), count) for p in pools])
    pooled = Neighbours.heaviest_first(np.arange(count), weights / weights.sum(1, keepdims=True))
    return pooled.thinned(method.STATIC_NEIGHBOURS)


def distil(forest: Trained, features: Array, settings: Settings) -> Trained:
    """Return the tree that imitates the forest; if no split helps, it uses no features."""
    policy, rng = forest.policy, np.random.default_rng(settings.seed)
    if policy.encoder is None:
        return forest
    source, level = policy.encoder.source, policy.encoder.level
    useful = np.argsort(-forest.importance[source], kind="stable")
    # A text feature has a column for each of its values, and they count as one.
    useful = useful[
        np.isin(source[useful], np.argsort(-forest.importance, kind="stable")[:MOST_COLUMNS])
    ]
    source, level = source[useful], level[useful]
    sample = features[np.sort(rng.permutation(len(features))[:MOST_ROWS])]
    parts = [policy.neighbours(sample[batch]) for batch in policy.batches(len(sample))]
    near = Neighbours(np.vstack([p.index for p in parts]), np.vstack([p.weight for p in parts]))
    options, near = _option_costs(policy, near, rng).astype(np.float32), near.sharpened()
    costs = np.vstack([near.take(batch).mean(options) for batch in batches(len(sample), 64)])
    grower = _Grower(
        Encoder(source, level, ())(sample),
        costs - costs.min(1, keepdims=True),
        len(policy.experience.means),
        SOFTNESS * policy.experience.stakes,
    )
    root = grower.grow(np.arange(len(sample)), settings.leaves or MOST_LEAVES)
    saving = grower.prune(root, 1e-6 * grower.softness * len(sample))
    if not settings.leaves:
        grower.prune(root, LEAST_SAVING * saving)
    if not root.children:
        return Trained(policy.without_features(), np.zeros_like(forest.importance))

    tests = [node for node in root.walk() if node.children]
    leaves = [node for node in root.walk() if not node.children]
    numbers = {node: n for n, node in enumerate(tests)}
    numbers |= {node: ~n for n, node in enumerate(leaves)}
    tested = [node.column for node in tests]
    encoder = Encoder(source[tested], level[tested], ())
    tree = Tree(
        np.array([node.threshold for node in tests]),
        np.array([node.above for node in tests]),
        np.array([[numbers[child] for child in node.children] for node in tests]),
        _leaf_neighbours(near, leaves, len(features)),
        sizes=np.zeros(0),
    )
    tree = replace(tree, sizes=np.bincount(tree.leaf_of(encoder(features))))
    importance = np.bincount(encoder.source, [node.gain for node in tests], features.shape[1])
    return Trained(replace(policy, encoder=encoder, model=tree), importance)
