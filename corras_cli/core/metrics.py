"""The measures of a selector, and how sure they are."""

from functools import lru_cache
from typing import Literal

import numpy as np

from corras_cli.core.arrays import Array, run_starts

RESAMPLES = 1000
MOST_BLOCKS = 500
"""More units are pooled at random into this many, which leaves the variance of a sum as it is."""
CLEAR = 1.96
"""Chance exceeds this many deviations once in twenty times."""
LUCK = 1.5
"""A simpler policy is taken to have been lucky by this many deviations. Between policies that
measure alike, the selector's schedule is the more often right, so it gets the doubt."""
NEGLIGIBLE = 0.01
"""A difference below this share of what could be gained is nothing to act on, however steady."""
LEAST_WITNESSES = 6
"""Fewer instances than this all fall on one side more often than once in twenty times."""
ROUNDING = 1e-9
"""Costs that differ by a smaller share were only added up in another order."""
Verdict = Literal["better", "unclear", "worse"]


def excess(costs: Array, others: Array) -> Array:
    """Subtract the others from the costs, and take a rounding error for no difference."""
    return np.where(np.isclose(costs, others, rtol=ROUNDING, atol=0), 0, costs - others)


def _inversions(orders: Array) -> Array:
    """Count the pairs in the wrong order in each row, which is a permutation of 0, …, K − 1.

    A pair is counted at the highest bit in which it differs, while a radix sort passes that bit.
    """
    width, total = orders.shape[1], np.zeros(len(orders), int)
    orders = orders.astype(np.min_scalar_type(width))
    for bit in reversed(range((width - 1).bit_length())):
        high = (orders >> bit) & 1
        in_earlier_blocks = np.arange(width) >> (bit + 1) << bit
        total += ((np.cumsum(high, 1, int) - in_earlier_blocks) * (high == 0)).sum(1)
        orders = np.take_along_axis(orders, np.argsort(orders >> bit, 1, kind="stable"), 1)
    return total


def kendall_tau(rankings: Array, costs: Array) -> Array:
    """Return each instance's tau-b between a ranking (solvers, best first) and the costs.

    Runs not made are left out. The result is NaN where the solvers are all tied.
    """
    ordered = np.take_along_axis(costs, rankings, 1)
    ordered = np.take_along_axis(ordered, np.argsort(np.isnan(ordered), 1, kind="stable"), 1)
    discordant = _inversions(np.argsort(ordered, 1, kind="stable"))
    made = (~np.isnan(costs)).sum(1)
    pairs = made * (made - 1) / 2
    untied = pairs - (np.arange(costs.shape[1]) - run_starts(np.sort(costs, 1))).sum(1)
    balance = untied - 2 * discordant
    return np.where(untied > 0, balance / np.sqrt(np.maximum(pairs * untied, 1)), np.nan)


def gap_closed(single_best: float, virtual_best: float, ours: float) -> float | None:
    """Return the share of the gap that our mean cost closes, or None if there is no gap."""
    gap = single_best - virtual_best
    return (single_best - ours) / gap if gap > 1e-12 * abs(single_best) else None


def shifted_geometric_mean(times: Array, shift: float) -> float:
    """The shift keeps the ratios of very short times from counting as much as those of long."""
    return float(shift * np.expm1(np.log1p(times / shift).mean()))


@lru_cache(1)
def _resamples(count: int) -> Array:
    """Return how often each resample draws each of the blocks."""
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    return np.array([np.bincount(row, minlength=count) for row in draws], float)


def gap_interval(
    single_best: Array, virtual_best: Array, ours: Array, units: Array | None = None
) -> tuple[float, float] | None:
    """Return a 95% bootstrap interval for the gap closed, from each instance's three costs.

    `units` numbers, from 0, the sets of instances that are not independent of each other.
    """
    units = np.arange(len(ours)) if units is None else units
    blocks = np.random.default_rng(0).permutation(units.max() + 1)[units] % MOST_BLOCKS
    draws = _resamples(int(blocks.max()) + 1)
    gain, gap = (
        np.vecdot(draws, np.bincount(blocks, single_best - c)) for c in (ours, virtual_best)
    )
    if not (gap > 0).any():
        return None
    low, high = np.quantile(gain[gap > 0] / gap[gap > 0], [0.025, 0.975]).tolist()
    return low, high


def chance_total(differences: Array, units: Array, deviations: float = CLEAR) -> float:
    """Return what the differences would seldom add up to, if each unit's had a random sign.

    Unlike a bootstrap, that is not swayed by two or three timeouts that fall on one side.
    """
    return deviations * float(np.linalg.norm(np.bincount(units, differences)))


def paired_verdict(
    gains: Array, units: Array, negligible: float, deviations: float = CLEAR
) -> Verdict:
    """Say whether the instances' gains add up to more than chance, and than the negligible."""
    total = gains.sum()
    least = max(chance_total(gains, units, deviations), negligible)
    if abs(total) <= least or (gains * total > 0).sum() < LEAST_WITNESSES:
        return "unclear"
    return "better" if total > 0 else "worse"


def verdict(
    ours: Array, reference: Array, least: Array, units: Array, deviations: float = CLEAR
) -> Verdict:
    """Say whether our costs are clearly below the reference's. `least` are the best possible."""
    negligible = NEGLIGIBLE * float((reference - least).sum())
    return paired_verdict(excess(reference, ours), units, negligible, deviations)


def is_as_good(ours: Array, reference: Array, least: Array, units: Array) -> bool:
    """Say whether our costs exceed the reference's negligibly at most, even if we were lucky.

    An unclear verdict doesn't show that: on few instances, a large loss is unclear too.
    """
    losses, regrets = excess(ours, reference), np.maximum(np.maximum(ours, reference) - least, 0)
    # The sample may lack the rare timeout that sets the two apart, so one is allowed for.
    unseen = regrets.max() * np.sqrt((losses != 0).mean())
    luck = LUCK * np.hypot(chance_total(losses, units, 1), unseen)
    negligible = NEGLIGIBLE * max(float((ours - least).sum()), 0)
    return losses.sum() + luck <= negligible or verdict(ours, reference, least, units) == "better"


def mean_interval(values: Array, units: Array) -> tuple[float, float] | None:
    """Return the means that the paired test would not rule out; None if it can rule out none."""
    count = len(np.unique(units))
    if count < LEAST_WITNESSES:
        return None
    mean = float(values.mean())
    # The test measures the spread around the mean in question, which widens it on few units.
    reach = chance_total(values - mean, units) / len(values) / (1 - CLEAR**2 / count) ** 0.5
    return mean - reach, mean + reach
