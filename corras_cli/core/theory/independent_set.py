"""Greedy weighted independent set by w / (1 + degree)^p, solved exactly for every p at once.

In logarithms a vertex's score is a line in p, so the result can change only where two lines
cross. Scores that tie at p are ordered as they are just above it, then by the vertex's number.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corras_cli.core.arrays import Array, places_in_groups
from corras_cli.core.theory.bounds import piecewise_dimension
from corras_cli.core.theory.erm import TOLERANCE, Curve

_ABOVE = TOLERANCE / 2
"""A point "just above p" is p plus this."""
_FRONTIER_CELLS = 2_000_000
"""The states × vertices that are advanced at once, which bound the memory."""


@dataclass(frozen=True, eq=False)
class Graph:
    weights: Array
    edges: Array
    """E × 2, each edge once, and no loops."""

    @cached_property
    def degrees(self) -> Array:
        return np.bincount(self.edges.ravel(), minlength=len(self.weights))

    @cached_property
    def log_weights(self) -> Array:
        # A weight of zero comes last at every p.
        return np.where(self.weights > 0, np.log(np.maximum(self.weights, 5e-324)), -1e5)

    @cached_property
    def _adjacency(self) -> tuple[Array, Array]:
        targets = self.edges[:, ::-1].ravel()[np.argsort(self.edges.ravel(), kind="stable")]
        return np.cumsum(self.degrees) - self.degrees, targets

    def around(self, vertices: Array) -> tuple[Array, Array]:
        """Return every neighbour of the vertices, and the place of the vertex that it is beside."""
        starts, targets = self._adjacency
        sizes = self.degrees[vertices]
        owner = np.repeat(np.arange(len(vertices)), sizes)
        return targets[starts[vertices][owner] + places_in_groups(sizes)], owner


def _crossings(graph: Graph, end: float) -> list[tuple[float, int, int]]:
    """List each p at which an edge's two ends change places, with those ends, last first."""
    height, slope = graph.log_weights, np.log1p(graph.degrees)
    first, second = graph.edges[slope[graph.edges[:, 0]] != slope[graph.edges[:, 1]]].T
    crossing = (height[first] - height[second]) / (slope[first] - slope[second])
    order = np.flatnonzero((crossing > _ABOVE) & (crossing <= end + _ABOVE))
    order = order[np.argsort(-crossing[order])]
    return list(zip(*(a[order].tolist() for a in (crossing, first, second)), strict=True))


def _whole_weights(graph: Graph) -> tuple[list[int], int]:
    """Write the weights as numerators over one denominator, so that their sums are exact."""
    ratios = [weight.as_integer_ratio() for weight in graph.weights.tolist()]
    unit = max(bottom for _, bottom in ratios)
    return [top * unit // bottom for top, bottom in ratios], unit


def _fixed_pieces(graph: Graph, end: float) -> Iterator[tuple[float, float]]:
    """A vertex is in the set unless a neighbour in the set comes before it.

    So only the crossings along edges matter, and each is mended from its two ends outwards.
    """
    events, count = _crossings(graph, end), len(graph.weights)
    targets = graph.around(np.arange(count))[0]
    adjacent = [part.tolist() for part in np.split(targets, np.cumsum(graph.degrees)[:-1])]
    heights, slopes = graph.log_weights.tolist(), np.log1p(graph.degrees).tolist()
    chosen: set[int] = set()
    parameter, stale = 0.0, list(range(count))

    def place(vertex: int) -> tuple[float, int]:
        return (parameter + _ABOVE) * slopes[vertex] - heights[vertex], vertex

    # Exact, so that coming back to a set comes back to its weight.
    exact, unit = _whole_weights(graph)
    total = 0
    while True:
        queue = sorted(map(place, stale))
        while queue:
            own = heapq.heappop(queue)
            vertex = own[1]
            blocked = any(place(other) < own for other in chosen.intersection(adjacent[vertex]))
            if blocked == (vertex in chosen):
                chosen ^= {vertex}
                total += -exact[vertex] if blocked else exact[vertex]
                for other in map(place, adjacent[vertex]):
                    if other > own:
                        heapq.heappush(queue, other)
        yield parameter, total / unit
        if not events:
            return
        parameter, stale = events[-1][0], []
        while events and events[-1][0] <= parameter + _ABOVE:
            ends = events.pop()[1:]
            if not chosen.isdisjoint(ends):
                stale += ends


def _degrees_after(graph: Graph, degrees: Array, vertices: Array) -> Array:
    """Return each row of degrees after its vertex and its neighbours, marked -1, have gone."""
    alive, taken = degrees >= 0, np.zeros(degrees.shape, bool)
    taken[np.arange(len(vertices)), vertices] = True
    neighbours, row = graph.around(vertices)
    taken[row, neighbours] = True
    row, gone = np.nonzero(taken & alive)
    neighbours, owner = graph.around(gone)
    lost = np.bincount(row[owner] * degrees.shape[1] + neighbours, minlength=degrees.size)
    return np.where(alive & ~taken, degrees - lost.reshape(degrees.shape), -1)


def _adaptive_pieces(graph: Graph, end: float) -> Iterator[tuple[float, float]]:
    """Run on whole intervals of p, which split where the next vertex differs within them.

    A state is an interval, its remaining degrees (negative once a vertex is gone), and its
    weight so far. Neighbouring states that come to the same graph and weight are joined again.
    """
    slopes = np.append(np.log1p(np.arange(graph.degrees.max() + 1)), 0)
    heights = graph.log_weights
    start = np.array([[0, end + 2 * _ABOVE, 0]]), graph.degrees[None].astype(np.int32)
    stack = [start]
    while stack:
        states, degrees = stack.pop()
        (low, high, _), rows, alive = states.T, np.arange(len(states)), degrees >= 0
        slope = slopes[degrees]
        best = np.where(alive, heights - (low + _ABOVE)[:, None] * slope, -np.inf).argmax(1)
        gain = slope[rows, best, None] - slope
        lead = heights[best, None] - heights
        crossing = np.divide(lead, gain, out=np.full(gain.shape, np.inf), where=alive & (gain > 0))
        split = np.maximum(crossing.min(1), low + _ABOVE)
        split = np.where(split < high - _ABOVE, split, high)
        left = _degrees_after(graph, degrees, best)
        # A vertex without neighbours is taken sooner or later, and changes nothing else.
        weight = states[:, 2] + graph.weights[best] + (left == 0) @ graph.weights
        left[left == 0] = -1

        done, waits = (left < 0).all(1), split < high
        yield from zip(low[done].tolist(), weight[done].tolist(), strict=True)
        advanced = np.column_stack([low, split, weight])[~done]
        states = np.vstack([advanced, np.column_stack([split, high, states[:, 2]])[waits]])
        if len(states):
            states, degrees = _joined(states, np.vstack([left[~done], degrees[waits]]))
            parts = min(len(states), math.ceil(degrees.size / _FRONTIER_CELLS))
            stack += zip(np.array_split(states, parts), np.array_split(degrees, parts), strict=True)


def _joined(states: Array, degrees: Array) -> tuple[Array, Array]:
    order = np.argsort(states[:, 0])
    states, degrees = states[order], degrees[order]
    low, high, weight = states.T
    same = (high[:-1] == low[1:]) & (np.abs(np.diff(weight)) <= 1e-14 * weight[1:])
    same &= (degrees[:-1] == degrees[1:]).all(1)
    first, last = np.append(True, ~same), np.append(~same, True)
    return np.column_stack([low[first], high[last], weight[first]]), degrees[first]


def weight_curve(graph: Graph, end: float, adaptive: bool) -> Curve:
    """Return the found set's weight for p from 0 to `end`, negated to make it a cost."""
    pieces = (_adaptive_pieces if adaptive else _fixed_pieces)(graph, end)
    starts, weights = np.array(sorted(pieces)).T
    changes = np.append(True, np.diff(weights) != 0)
    return Curve(np.minimum(starts[changes], end), -weights[changes])


def family_dimension(vertices: int, degree: int, adaptive: bool) -> int:
    """Two vertices cross once for each pair of degrees that they can have."""
    return piecewise_dimension(math.comb(vertices, 2) * ((degree + 1) ** 2 if adaptive else 1))
