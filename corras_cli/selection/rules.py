"""A tree model in the user's terms: tests of named features, with a decision in each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.models.tree import Tree
from corras_cli.selection.decision import Slice
from corras_cli.selection.selector import Selector


@dataclass(frozen=True)
class Test:
    """A missing value fails every test, and so does a category that the model has not seen."""

    feature: str
    operator: Literal[">", "<=", "==", "known"]
    value: float | str | None


Path = tuple[tuple[Test, bool], ...]
"""The tests from the root to a leaf, each with whether it holds."""


@dataclass(frozen=True)
class Leaf:
    path: Path
    ranking: tuple[str, ...]
    schedule: tuple[Slice, ...] | None
    instances: int
    """How many training instances reach the leaf."""

    def leaves(self) -> "Iterator[Leaf]":
        yield self

    def to_json(self) -> dict[str, Any]:
        slices = self.schedule and [piece.to_json() for piece in self.schedule]
        return {"ranking": self.ranking, "schedule": slices, "instances": self.instances}


@dataclass(frozen=True)
class Branch:
    test: Test
    passed: "Node"
    failed: "Node"

    def leaves(self) -> Iterator[Leaf]:
        yield from self.passed.leaves()
        yield from self.failed.leaves()

    def to_json(self) -> dict[str, Any]:
        return vars(self.test) | {"then": self.passed.to_json(), "else": self.failed.to_json()}


Node = Branch | Leaf


def _test(selector: Selector, tree: Tree, number: int) -> Test:
    assert selector.policy.encoder
    feature = selector.features[selector.policy.encoder.source[number]]
    if not np.isnan(level := selector.policy.encoder.level[number]):
        return Test(feature, "==", selector.levels[feature][int(level)])
    if np.isinf(tree.threshold[number]):
        return Test(feature, "known", None)
    return Test(feature, ">" if tree.above[number] else "<=", float(tree.threshold[number]))


def _paths(selector: Selector, tree: Tree) -> dict[int, Path]:
    """Return the path to each test and leaf, by its number in `Tree.children`."""
    paths: dict[int, Path] = {0: ()}
    for number, (passed, failed) in enumerate(tree.children.tolist()):
        test = _test(selector, tree, number)
        paths[passed] = (*paths[number], (test, True))
        paths[failed] = (*paths[number], (test, False))
    return paths


def paths_of(selector: Selector, values: Array) -> list[Path]:
    """Return each instance's path through the tree, which is empty for any other model."""
    tree, encoder = selector.policy.model, selector.policy.encoder
    if not (isinstance(tree, Tree) and encoder):
        return [()] * len(values)
    paths = _paths(selector, tree)
    return [paths[~leaf] for leaf in tree.leaf_of(encoder(values)).tolist()]


def tree_of(selector: Selector, cores: int = 1) -> Node:
    """Return the root of a tree model. Without features, it is the only leaf."""
    policy, tree, request = selector.policy, selector.policy.model, selector.request(cores=cores)
    if not isinstance(tree, Tree):
        fixed = selector.decide_fixed(request)
        return Leaf((), fixed.ranking, fixed.schedule, len(policy.experience.values))
    choices, paths = policy.choose_by(tree.leaves, request), _paths(selector, tree)

    def node(number: int) -> Node:
        if number >= 0:
            return Branch(_test(selector, tree, number), *map(node, tree.children[number].tolist()))
        ranking, plan = selector.terms.names(choices.ranking.order[~number]), choices.plan
        slices = selector.terms.slices(plan.opening, plan.rest, ~number) if plan else None
        return Leaf(paths[number], ranking, slices, int(tree.sizes[~number]))

    return node(0)
