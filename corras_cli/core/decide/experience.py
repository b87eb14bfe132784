"""What a policy remembers of its training instances, and what it expects from that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array
from corras_cli.core.decide.runtime_noise import soft_costs
from corras_cli.core.models.neighbours import Neighbours


@dataclass(frozen=True, eq=False)
class Experience:
    """The training instances' outcomes, N × K and without gaps."""

    values: Array
    """Shares of the cutoff with inf for a failure, or quality scores on [0, 1]."""
    ranks: Array
    timed: bool
    means: Array
    """Each solver's mean cost, with 1 for a failure."""
    feature_cost: Array

    def costs(self, values: Array) -> Array:
        return soft_costs(values) if self.timed else values

    def mean_costs(self, neighbours: Neighbours) -> Array:
        # Work out the costs of the training instances or of the neighbours, whichever are fewer.
        if len(self.values) < neighbours.index.size:
            return neighbours.mean(self.costs(self.values))
        return neighbours.weigh(self.costs(self.values.take(neighbours.index, 0)))

    @cached_property
    def stakes(self) -> float:
        """Measure the cost by which an average solver trails the best one on an instance."""
        costs = self.costs(self.values[:: len(self.values) // method.STAKES_ROWS + 1])
        return float((costs.mean(1) - costs.min(1)).mean()) + 1e-12

    @cached_property
    def everyone(self) -> Neighbours:
        count = len(self.values)
        return Neighbours(np.arange(count)[None], np.full((1, count), 1 / count))

    @cached_property
    def contested(self) -> Array:
        """Measure how much the choice of solver matters on each instance."""
        times = np.minimum(self.values, 1)
        return np.asarray(times.mean(1) - times.min(1) + method.LEAST_CONTEST)

    def expect(self, neighbours: Neighbours) -> tuple[Array, Array | None]:
        """Return each solver's expected value and, for runtimes, its chance to solve."""
        values = self.values.take(neighbours.index, 0)
        solves = None
        if self.timed:
            solves = np.minimum(neighbours.weigh((values <= 1).astype(np.float32)), 1)
        return neighbours.weigh(np.minimum(values, 1)), solves
