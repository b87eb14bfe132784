"""The best step size of gradient descent for some problems."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.descent import Problem, iterations
from corras_cli.core.theory.erm import Curve
from corras_cli.errors import SettingError, require_count
from corras_cli.parallel import Workers
from corras_cli.tuning.result import Tuning

STEPS_PER_DOUBLING = 24
"""Neighbours on the net are then 3% apart."""
SMALLEST_STEP, LARGEST_STEP = 1 / 4, 64
"""In units of 1/L. L bounds the curvature everywhere, so a much longer step may still converge."""
FEW_PROBLEMS = 20


def _net(smoothness: Sequence[float]) -> Array:
    """Its points are fixed in advance; the problems only say which stretch of it to try."""
    low = STEPS_PER_DOUBLING * math.log2(SMALLEST_STEP / max(smoothness))
    high = STEPS_PER_DOUBLING * math.log2(LARGEST_STEP / min(smoothness))
    return 2 ** (np.arange(math.floor(low), math.ceil(high)) / STEPS_PER_DOUBLING)


def tune_step_size(
    problems: Sequence[Problem],
    tolerance: float = 1e-6,
    max_iterations: int = 10_000,
    seed: int = 0,
    workers: Workers | None = None,
) -> Tuning:
    """Find the step of least mean iterations, on a geometric net from 1/(4L) to 64/L."""
    if not 0 < tolerance < 1:
        raise SettingError("tolerance", f"must be between 0 and 1, not {tolerance:g}.")
    require_count("max_iterations", max_iterations)
    smoothness = [problem.smoothness for problem in problems]
    textbook = 1 / max(smoothness)
    net = _net(smoothness)
    tasks = [(problem, np.append(net, textbook), tolerance, max_iterations) for problem in problems]
    workers = (workers or Workers(1)).alone_if(len(tasks) < FEW_PROBLEMS)
    counts = np.array(workers.map(iterations, tasks))
    if (counts == max_iterations).all():
        raise SettingError(
            "max_iterations",
            f"is too low: no step converges on any problem within {max_iterations:,}. Raise it, "
            "or the tolerance.",
        )
    tuning = Tuning.of([Curve(net, row[:-1]) for row in counts], "iterations", 1, None, seed)
    unfinished = int((counts[:, np.searchsorted(net, tuning.parameter)] == max_iterations).sum())
    references = {"the textbook 1/L": (textbook, float(counts[:, -1].mean()))}
    return replace(tuning, references=references, extra={"not_converged": unfinished})
