"""The greedy planner: slices on any number of cores, for the least expected PAR10.

On each of M neighbours, a core has a chance to fail and a time that it is expected to take. The
cores together take as long as the quickest, and fail if all do. Times are shares of the budget.
"""

from dataclasses import dataclass

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array
from corras_cli.core.decide.runtime_noise import INSTANT, slice_outcome
from corras_cli.core.decide.simulation import Schedules
from corras_cli.core.measure import PENALTY

_FAILURE = PENALTY - 1
"""A failure costs this much beyond the time that it has used up."""


def _others(fails: Array, takes: Array, core: int) -> tuple[Array, Array]:
    """Return the joint outcome of all cores but one, from B × cores × M outcomes."""
    rest = np.arange(fails.shape[1]) != core
    return fails[:, rest].prod(1), takes[:, rest].min(1, initial=1)


def _joint_cost(fails: Array, takes: Array, weights: Array) -> Array:
    return np.asarray(np.vecdot(weights, takes.min(1) + _FAILURE * fails.prod(1)))


def leaders(fails: Array, takes: Array, weights: Array, cores: int) -> Array:
    """Choose B × cores solvers, from the B × M × K outcomes of running each all of the time.

    The cores are filled in turn, and then each is chosen again given the others.
    """
    rows, shape = np.arange(len(weights)), (len(weights), cores, weights.shape[1])
    chosen = np.full(shape[:2], -1)
    failing, taking = np.ones(shape, np.float32), np.ones(shape, np.float32)
    for core in [*range(cores), *range(cores - 1)]:
        unsolved, waited = _others(failing, taking, core)
        costs = weights[:, None] @ np.minimum(takes, waited[..., None])
        costs = (costs + (_FAILURE * weights * unsolved)[:, None] @ fails)[:, 0]
        chosen[:, core] = -1
        row, other = np.nonzero(chosen >= 0)
        costs[row, chosen[row, other]] = np.inf
        chosen[:, core] = best = costs.argmin(1)
        failing[:, core], taking[:, core] = fails[rows, :, best], takes[rows, :, best]
    return chosen


def core_outcomes(times: Array, plan: Schedules) -> tuple[Array, Array]:
    """Turn B × K × M times into each core's chance to fail and expected time, B × cores × M."""
    own = times[np.arange(len(times))[:, None, None], plan.solver]
    fails, takes = slice_outcome(own, plan.length[..., None].astype(np.float32))
    failing, taking = fails[:, :, 0], takes[:, :, 0]
    for place in range(1, fails.shape[2]):
        failing, taking = failing * fails[:, :, place], taking + failing * takes[:, :, place]
    return failing, taking


@dataclass(frozen=True, eq=False)
class _Instances:
    """Those whose plans are still growing."""

    times: Array
    """B × K × M."""
    weights: Array
    running: Array
    offers: Array
    """B × lengths × K × 2M: each slice's chances to fail, and then the times that it takes."""

    def take(self, rows: Array) -> "_Instances":
        if rows.all():
            return self
        return _Instances(
            self.times[rows], self.weights[rows], self.running[rows], self.offers[rows]
        )


def _insertion_costs(
    instances: _Instances, own: Array, lengths: Array, unsolved: Array, waited: Array
) -> Array:
    """Return one core's expected PAR10 after each insertion, as B × length × place × solver.

    `own` (B × n × M) are the times of its n slices, whose `lengths` (B × L × n) already make room
    for each new length. Its failure counts where the other cores leave a neighbour `unsolved`,
    and its time in proportion to how long they take, which keeps the costs dot products.
    """
    # The slices come first, so that each step of the loop works on one stretch of memory.
    limits = lengths.transpose(2, 0, 1)[..., None].astype(np.float32, "C")
    failing, taking = slice_outcome(own.transpose(1, 0, 2).copy()[:, :, None], limits)
    # The weight that reaches each place, and what is still to pay on reaching it.
    reached, remaining = np.empty((2, len(failing) + 1, *failing.shape[1:]), np.float32)
    reached[0] = (instances.weights * waited)[:, None]
    remaining[-1] = (_FAILURE * unsolved / waited)[:, None]
    spent = np.zeros(reached.shape[:3], np.float32)
    for place, back in enumerate(reversed(range(len(failing)))):
        spent[place + 1] = spent[place] + np.vecdot(reached[place], taking[place])
        reached[place + 1] = reached[place] * failing[place]
        remaining[back] = taking[back] + failing[back] * remaining[back + 1]
    prices = np.concatenate([remaining * reached, reached], -1).transpose(1, 2, 0, 3)
    # On matrices this small, dot products are several times faster than a matrix product.
    added = np.vecdot(prices[:, :, :, None], instances.offers[:, :, None])
    return np.asarray(spent.transpose(1, 2, 0)[..., None] + added)


def _forbidden(plan: Schedules, core: int, running: Array, width: int) -> Array:
    """Mark, as B × place × solver, the insertions that the core's slices don't allow."""
    places, counts = np.arange(width + 1), (plan.length[:, core] > 0).sum(1)
    forbidden = np.zeros((len(running), len(places), running.shape[1]), bool)
    forbidden[places > counts[:, None]] = True
    row, *where = np.nonzero(plan.length)
    forbidden[row, :, plan.solver[row, *where]] = True
    # A solver that is running would have to start again if anything came before it.
    forbidden[running[np.arange(len(running)), plan.solver[:, core, 0]], 0] = True
    forbidden[:, 1:] |= running[:, None]
    return forbidden


def _with_best_slice(
    instances: _Instances, plan: Schedules, core: int, unsolved: Array, waited: Array
) -> tuple[Schedules, Array]:
    """Add the best further slice to this core, and mark the plans that had room for one.

    The slice's time comes out of the core's longest. A backup that goes last costs nothing on the
    instances that the others solve.
    """
    offered, rows = np.array(method.SLICES), np.arange(len(plan.solver))
    width = int((plan.length[:, core] > 0).sum(1).max())
    solvers, lengths = plan.solver[:, core, :width], plan.length[:, core, :width]
    longest = np.arange(width) == lengths.argmax(1)[:, None]
    shortened = np.maximum(lengths[:, None] - longest[:, None] * offered[:, None], 0)

    own = instances.times[rows[:, None], solvers]
    costs = _insertion_costs(instances, own, shortened, unsolved, np.maximum(waited, INSTANT))
    costs[offered > method.MOST_TAKEN * lengths.max(1, keepdims=True)] = np.inf
    costs = np.where(_forbidden(plan, core, instances.running, width)[:, None], np.inf, costs)
    size, place, new = np.unravel_index(costs.reshape(len(rows), -1).argmin(1), costs.shape[1:])

    # The new slice goes last, and is then moved to its place.
    places, longer = np.arange(width + 1), plan.copy()
    order = np.where(places == place[:, None], width, places - (places > place[:, None]))
    lengths = np.column_stack([shortened[rows, size], offered[size]])
    longer.solver[:, core, : width + 1] = np.column_stack([solvers, new])[rows[:, None], order]
    longer.length[:, core, : width + 1] = lengths[rows[:, None], order]
    return longer, np.isfinite(costs[rows, size, place, new])


def _grown(instances: _Instances, plan: Schedules) -> tuple[Schedules, Array]:
    """Add the one slice that helps most, on any core, and mark the plans that it helps."""
    failing, taking = core_outcomes(instances.times, plan)
    least = _joint_cost(failing, taking, instances.weights)
    least -= method.LEAST_GAIN * np.minimum(least, 1)
    best, helps = plan.copy(), np.zeros(len(least), bool)
    for core in range(plan.solver.shape[1]):
        longer, possible = _with_best_slice(instances, plan, core, *_others(failing, taking, core))
        cost = _joint_cost(*core_outcomes(instances.times, longer), instances.weights)
        better = possible & (cost < least)
        best.solver[better], best.length[better] = longer.solver[better], longer.length[better]
        least[better], helps = cost[better], helps | better
    return best, helps


def greedy(times: Array, weights: Array, running: Array, cores: int) -> Schedules:
    """Give each core a solver, and add slices while they help. A core's lengths sum to one.

    `times` are B × M × K and finite, and `weights` B × M. A solver that is `running` (B × K) can
    only come first on a core.
    """
    count, _, solvers = times.shape
    plan = Schedules.idle(count, cores, method.MOST_INSERTIONS + 1)
    plan.solver[..., 0] = leaders(*slice_outcome(times, 1.0), weights, cores)
    plan.length[..., 0] = 1
    offered = np.array(method.SLICES, np.float32)[:, None, None]
    times = times.transpose(0, 2, 1).copy()
    offers = np.concatenate(slice_outcome(times[:, None], offered), -1)
    instances = _Instances(times, weights, running, offers)
    growing = np.arange(count)
    for slices in range(2, min(method.MOST_INSERTIONS, solvers - cores) + 2):
        so_far = Schedules(plan.solver[growing, :, :slices], plan.length[growing, :, :slices])
        best, helps = _grown(instances, so_far)
        plan.solver[growing, :, :slices] = best.solver
        plan.length[growing, :, :slices] = best.length
        growing, instances = growing[helps], instances.take(helps)
        if not growing.size:
            break
    return plan
