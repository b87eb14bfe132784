"""Would more instances improve the selector?"""

from dataclasses import dataclass, replace

import numpy as np

from corras_cli.errors import InputError
from corras_cli.evaluation.evaluated import Evaluation
from corras_cli.evaluation.protocols import run_splits
from corras_cli.evaluation.records import Record
from corras_cli.evaluation.splits import Split
from corras_cli.parallel import Workers

SHARES = (0.125, 0.25, 0.5)


@dataclass(frozen=True)
class LearningCurve:
    points: list[Record]
    verdict: str


def _thinned(split: Split, share: float, seed: int) -> Split:
    """Keep a random share of the training rows. A larger share includes each smaller one."""
    order = np.random.default_rng(seed + split.repeat).permutation(len(split.numbers))
    training = order[np.isin(order, split.training)]
    return replace(split, training=np.sort(training[: max(1, round(share * len(training)))]))


def _verdict(half: Evaluation, whole: Evaluation) -> str:
    if whole.compare(whole.final, half.final) == "better":
        return "The last doubling of the training instances helped, so more would likely help too."
    return "The last doubling of the training instances made no gain beyond noise."


def learning_curve(whole: Evaluation, workers: Workers) -> LearningCurve:
    """Cross-validate again, giving each fit only a share of its training instances."""
    if not whole.splits:
        raise InputError(
            "--learning-curve is for cross-validation. Leave it, or the saved model, out."
        )
    evaluations = {}
    for share in SHARES:
        splits = [_thinned(split, share, whole.settings.seed) for split in whole.splits]
        parts = run_splits(whole.scenario, splits, whole.settings, whole.cores, workers)
        evaluations[share] = replace(whole, parts=parts, splits=splits)
    tested = float(np.mean([len(split.testing) for split in whole.splits]))
    points = [
        {
            "training_instances": max(1, round(share * (len(whole.scenario.instances) - tested))),
            "top_pick_gap_closed": one.gap_closed(one.top_pick),
            "schedule_gap_closed": one.gap_closed(one.schedule),
            "kendall_tau": one.kendall_tau,
        }
        for share, one in (*evaluations.items(), (1, whole))
    ]
    return LearningCurve(points, _verdict(evaluations[0.5], whole))
