"""Pairwise preferences between solvers, as in section 3.1 of Hanselle et al."""

import numpy as np

from corras_cli.core.arrays import Array, Generator, run_ends
from corras_cli.errors import InputError

MOST_PREFERENCES = 50_000_000


def sample_preferences(costs: Array, most: int, rng: Generator) -> tuple[Array, Array, Array]:
    """Draw up to `most` distinct preferences per instance, or all of them if `most` is 0.

    Return N × P winners, losers and weights. An instance's weights sum to one, and padding has
    none. The lower cost wins; ties and NaN give no preference. An instance's preferences are
    numbered, and only the drawn numbers are turned into pairs, so nothing grows with K².
    """
    count, solvers = costs.shape
    order = np.argsort(costs, axis=1, kind="stable")
    first_worse = run_ends(np.take_along_axis(costs, order, 1))
    wins = np.maximum((~np.isnan(costs)).sum(1, keepdims=True) - first_worse, 0)
    total = wins.sum(1, keepdims=True)
    width = max(1, min(most or solvers**2, int(total.max())))
    if count * width > MOST_PREFERENCES:
        raise InputError(
            f"{count * width:,} preferences are past the limit of {MOST_PREFERENCES:,}. "
            "Sample fewer pairs per instance."
        )
    drawn, slot = np.clip(total, 1, width), np.arange(width)
    # One draw from each of equal strata is distinct; a random rotation makes it uniform.
    low, high = slot * total // drawn, (slot + 1) * total // drawn
    number = low + (rng.random(low.shape) * (high - low) + rng.integers(total + (total == 0)))
    number = number.astype(int) % np.maximum(total, 1)

    ends = np.cumsum(wins).reshape(wins.shape)
    number += ends[:, -1:] - total
    live = slot < total
    place = np.where(live, np.searchsorted(ends.ravel(), number, "right") % solvers, 0)
    beaten = np.take_along_axis(first_worse + wins - ends, place, 1) + number
    winner, loser = (np.take_along_axis(order, own, 1) for own in (place, beaten * live))
    return winner, loser, live / drawn
