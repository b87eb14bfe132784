"""Do the features say anything about the runs? A forest finds patterns in pure noise too."""

import math
from dataclasses import replace

import numpy as np

from corras_cli.core import method
from corras_cli.core.arrays import Array, Generator
from corras_cli.core.copies import find_copies
from corras_cli.core.models.growing import TreeData, grow
from corras_cli.core.models.targets import Targets, unit
from corras_cli.core.runs import Runs

TREES = 15
FIRST_ROWS = 300
"""A strong signal shows on this many instances already, which spares looking at the others."""


def _correlates(columns: Array, targets: Array) -> bool:
    """Say whether some column goes with some target far more than chance would allow."""
    columns, targets = columns - columns.mean(0), targets - targets.mean(0)
    # Each sum is set against its own terms, so a few extreme instances can't fake a signal.
    spread = np.sqrt((columns * columns).T @ (targets * targets)) + 1e-12
    z = np.abs(columns.T @ targets) / spread
    return bool(z.size * math.erfc(z.max() / math.sqrt(2)) < method.PLAIN_SIGNAL)


def _predicts(columns: Array, targets: Array, rng: Generator) -> bool:
    """Say whether small forests predict held-out instances, as where features interact."""
    folds, agreement = rng.permutation(len(columns)) % method.SIGNAL_FOLDS, np.empty(len(columns))
    parts = [np.flatnonzero(folds != fold) for fold in range(method.SIGNAL_FOLDS)]
    # The forests of all folds grow together, for which their trees must have equally many rows.
    samples = [
        TreeData(
            rng.permutation(training)[: min(map(len, parts))],
            rng.permutation(columns.shape[1])[: method.SCOUT_COLUMNS],
            targets,
            method.SIGNAL_LEAF_SIZE,
        )
        for training in parts
        for _ in range(TREES)
    ]
    trees = grow(samples, columns, rng)[0]
    for fold, roots in enumerate(trees.roots.reshape(-1, TREES)):
        held, centred = folds == fold, targets - targets[parts[fold]].mean(0)
        near = replace(trees, roots=roots).neighbours(columns[held])
        agreement[held] = np.vecdot(near.mean(centred), centred[held])
    return bool(agreement.sum() > method.HELD_OUT_SIGNAL * np.linalg.norm(agreement))


def has_signal(columns: Array, runs: Runs, rng: Generator) -> bool:
    """Say whether the features predict the runs. On too few instances, assume that they do."""
    shuffled = rng.permutation(len(columns))[: method.TRIAL_ROWS]
    for size in sorted({min(FIRST_ROWS, len(shuffled)), len(shuffled)}):
        rows = shuffled[:size]
        # Copies of an instance would predict each other.
        rows = rows[np.unique(find_copies(columns[rows], runs.take(rows)))]
        sample = columns[rows].astype(np.float32)
        targets = unit(Targets.of(runs.take(rows)).hybrid(method.LAMBDAS[0]))
        if _correlates(sample, targets):
            return True
    return len(rows) < method.LEAST_SIGNAL_ROWS or _predicts(sample, targets, rng)
