"""Cross-validating a grid of settings on shared folds, with finished folds kept."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from corras_cli.core.copies import find_copies
from corras_cli.core.settings import Settings
from corras_cli.evaluation.checkpoints import Scores, Sums, Work
from corras_cli.evaluation.scoring import Depth, score_selector
from corras_cli.evaluation.splits import Split, make_splits
from corras_cli.evaluation.workload import run_folds
from corras_cli.parallel import Workers
from corras_cli.scenario import Scenario
from corras_cli.selection.fitting import fit_models
from corras_cli.selection.selector import Selector

Cells = dict[Split, list[Sums]]
"""Each split has the sums of the grid's cells here, in their order."""


@dataclass(frozen=True)
class Grid:
    families: tuple[Settings, ...]
    """The models and losses; each is tried at every λ."""
    lambdas: tuple[float | str, ...]
    repeats: int = 1
    folds: int | None = None
    scheduled: bool = False
    nested: bool = False

    @cached_property
    def cells(self) -> list[Settings]:
        pairs = product(self.families, self.lambdas)
        return [replace(family, lambda_=share) for family, share in pairs]  # type: ignore[arg-type]

    def work(self, scenario: Scenario) -> list[Work]:
        """List the work family by family, so that an interrupted sweep has finished whole cells."""
        copies, seed = find_copies(scenario.features.values, scenario.runs), self.families[0].seed
        splits = make_splits(scenario, copies, self.folds, self.repeats, seed, self.nested)
        digest = scenario.digest()
        return [
            Work(scenario, digest, split, split.seeded(family), self.scheduled)
            for family, split in product(self.families, splits)
        ]


def validate_fold(
    scenario: Scenario, split: Split, settings: Settings, depth: Depth, lambdas: list[float | str]
) -> Scores:
    """Fit on the split's training part for each λ, and add up the results on the rest."""
    models = fit_models(scenario.take(split.training), settings, lambdas, remembering=False)
    results = (score_selector(Selector.of(one), scenario, split.testing, depth) for one in models)
    return {
        str(share): [
            len(tested.rows),
            float(tested.top_pick.costs.sum()),
            float(tested.schedule.costs.sum()) if tested.schedule else None,
            float(np.nansum(tested.tau)),
            int((~np.isnan(tested.tau)).sum()),
        ]
        for share, tested in zip(lambdas, results, strict=True)
    }


def run_grid(
    scenarios: Sequence[Scenario], grid: Grid, workers: Workers, resume: Path | None
) -> dict[Scenario, Cells]:
    """Return each cell's sums on each split, computing only what the checkpoints lack."""
    work = [one for scenario in scenarios for one in grid.work(scenario)]
    scores = {one: one.find(resume) if resume else {} for one in work}
    unfinished, tasks, depth = [], [], "plans" if grid.scheduled else "rankings"
    for one in work:
        if missing := [share for share in grid.lambdas if str(share) not in scores[one]]:
            unfinished.append(one)
            tasks.append((one.scenario, one.split, one.settings, depth, missing))
    for number, found in run_folds(workers, validate_fold, tasks):
        one = unfinished[number]
        scores[one] |= found
        if resume:
            one.write(resume, scores[one])
    sums: dict[Scenario, Cells] = {scenario: defaultdict(list) for scenario in scenarios}
    for one, share in product(work, grid.lambdas):
        sums[one.scenario][one.split].append(scores[one][str(share)])
    return sums
