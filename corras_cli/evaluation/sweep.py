"""Which cell of a grid is best, and what choosing it that way is really worth."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array, known_mean
from corras_cli.core.metrics import excess
from corras_cli.core.models import MODELS
from corras_cli.core.settings import Settings
from corras_cli.errors import InputError
from corras_cli.evaluation.checkpoints import prepare_checkpoints
from corras_cli.evaluation.grid import Cells, Grid, run_grid
from corras_cli.evaluation.parts import mixed_costs
from corras_cli.evaluation.records import Record, number_or_none, overview
from corras_cli.evaluation.scoring import Baselines
from corras_cli.evaluation.splits import Split
from corras_cli.parallel import Workers
from corras_cli.scenario import Scenario
from corras_cli.selection.fitting import check_settings, chosen_steps

ACROSS = {"par10": "gap_closed", "tau": "kendall_tau", "schedule": "schedule_gap_closed"}
"""Over several scenarios these figures rank the cells, as PAR10 has another scale in each."""


def _costs(sums: Array) -> dict[str, Array]:
    """Turn sums into each mean that cells can be ranked by, with the sign of a cost."""
    count, top_pick, schedule, tau, with_tau = sums.T
    tau = tau / np.where(with_tau, with_tau, np.nan)
    return {"par10": top_pick / count, "schedule": schedule / count, "tau": -tau}


def _best(costs: Array) -> int:
    return int(np.nan_to_num(costs, nan=np.inf).argmin())


def _beyond_noise(differences: Array) -> Array:
    """Mark the columns of folds × cells that a paired t-test at 5% finds to be above zero."""
    from scipy.special import stdtrit

    folds = len(differences)
    error = differences.std(0, ddof=1) / np.sqrt(folds)
    return np.asarray(differences.mean(0) > stdtrit(folds - 1, 0.975) * error)


def _label(cell: Settings) -> Record:
    loss = cell.loss if MODELS[cell.model].has_loss else None
    return {"model": cell.model, "loss": loss, "lambda": cell.lambda_}


class _Study:
    """A study is one scenario's part of a sweep."""

    def __init__(self, scenario: Scenario, grid: Grid, rank_by: str, cells: Cells) -> None:
        self.scenario, self.grid, self.rank_by = scenario, grid, rank_by
        self.baselines = Baselines(scenario.runs)
        self.sums = {split: np.array(own, float) for split, own in cells.items()}
        self.tests = [split for split in cells if split.outer is None]
        # Repeats score the same instances again, so they are pooled and don't count as samples.
        numbers = sorted({test.fold for test in self.tests})
        self.folds = [[test for test in self.tests if test.fold == fold] for fold in numbers]
        self.winner = _best(self.costs(self.tests))

    def total(self, splits: Sequence[Split]) -> Array:
        return np.asarray(np.sum([self.sums[split] for split in splits], 0))

    def costs(self, splits: Sequence[Split]) -> Array:
        return _costs(self.total(splits))[self.rank_by]

    def _figures(self, sums: Array) -> Record:
        means = {name: float(cost) for name, cost in _costs(sums).items()}
        report = {"kendall_tau": number_or_none(-means["tau"]), **self._mean(means["par10"])}
        if self.grid.scheduled:
            closed = self.baselines.gap_closed(means["schedule"])
            report |= {"schedule_par10": means["schedule"], "schedule_gap_closed": closed}
        return report

    def _mean(self, cost: float) -> Record:
        measure = self.scenario.measure
        return {measure.key: measure.sign * cost, "gap_closed": self.baselines.gap_closed(cost)}

    def results(self) -> list[Record]:
        folds, named = np.array(list(map(self.costs, self.folds))), {"scenario": self.scenario.name}
        behind = _beyond_noise(np.nan_to_num(folds - folds[:, [self.winner]]))
        return [
            {**named, **_label(cell), **self._figures(sums), "within_noise": not far}
            for cell, sums, far in zip(self.grid.cells, self.total(self.tests), behind, strict=True)
        ]

    def _chosen(self, test: Split) -> Array:
        """Return the fold's sums under the cell that is best without that fold."""
        outer = test.fold if self.grid.nested else None
        others = [
            split
            for split in self.sums
            if (split.repeat, split.outer) == (test.repeat, outer) and split.fold != test.fold
        ]
        return np.asarray(self.sums[test][_best(self.costs(others))])

    def held_out(self) -> Record:
        """Estimate what choosing a cell is worth, beside the training folds' best solver.

        The verdict tests the chosen cells against each fold's best solver, and against their mix.
        """
        costs, policy = self.scenario.runs.charged, "schedule" if self.grid.scheduled else "par10"
        chosen = {test: self._chosen(test) for test in self.tests}
        singles = {test: int(costs[test.training].mean(0).argmin()) for test in self.tests}
        mixed = mixed_costs(costs, [[single] for single in singles.values()])

        def totals(test: Split) -> tuple[float, float, float]:
            rows, ours = test.testing, float(_costs(chosen[test])[policy])
            return ours * len(rows), costs[rows, singles[test]].sum(), mixed[rows].sum()

        folds = np.array([np.sum(list(map(totals, tests)), 0) for tests in self.folds])
        gains = excess(folds[:, 1:], folds[:, :1])
        otherwise = "worse" if _beyond_noise(-gains)[0] else "unclear"
        fixed = folds[:, 1].sum() / (len(costs) * self.grid.repeats)
        method = "nested" if self.grid.nested else "other folds"
        return {
            "held_out": {"method": method, **self._figures(np.sum(list(chosen.values()), 0))},
            "trained_single_best": self._mean(float(fixed)),
            "verdict": "better" if _beyond_noise(gains).all() else otherwise,
        }


def _wins(studies: Sequence[_Study], grid: Grid) -> list[Record]:
    """Count the wins as the paper's Table 1 does. A hybrid must strictly beat both ends."""
    ends: dict[float | str, str] = {0: "regression", 1: "ranking"}
    kinds = [ends.get(share, "hybrid") for share in grid.lambdas]
    order = np.argsort([kind == "hybrid" for kind in kinds], kind="stable")
    table = []
    for place, family in enumerate(grid.families):
        row = {name: value for name, value in _label(family).items() if name != "lambda"}
        for name, key in (("tau", "kendall_tau"), ("par10", "par10")):
            row[key] = dict.fromkeys(("regression", "hybrid", "ranking"), 0)
            for study in studies:
                own = _costs(study.total(study.tests))[name].reshape(len(grid.families), -1)[place]
                row[key][kinds[order[_best(own[order])]]] += 1
        table.append(row)
    return table


def _best_overall(results: list[list[Record]], grid: Grid, rank_by: str) -> tuple[int, Record]:
    """Return the cell that is best on average over several scenarios, and its means."""
    deciding = ACROSS[rank_by]
    means = {
        name: known_mean(np.array([[cell[name] for cell in own] for own in results], float), 0)
        for name in ("kendall_tau", "gap_closed", deciding)
    }
    winner = _best(-means[deciding])
    figures = {name: number_or_none(mean[winner]) for name, mean in means.items()}
    return winner, {"scenario": None, **_label(grid.cells[winner]), **figures}


def sweep(
    scenarios: Sequence[Scenario],
    grid: Grid,
    rank_by: str = "par10",
    workers: Workers | None = None,
    resume: Path | None = None,
) -> tuple[Record, Settings]:
    """Run the grid, and return the report and the winning settings."""
    check_settings(grid.cells)
    for scenario in scenarios:
        chosen_steps(scenario, grid.families[0])
        if grid.scheduled and not scenario.measure.timed:
            raise InputError(
                f"{scenario.name} has quality scores, so it has no schedule to rank by."
            )
    if resume:
        prepare_checkpoints(resume)
    cells = run_grid(scenarios, grid, workers or Workers(), resume)
    studies = [_Study(scenario, grid, rank_by, own) for scenario, own in cells.items()]
    results = [study.results() for study in studies]
    if len(studies) > 1:
        winner, best = _best_overall(results, grid, rank_by)
    else:
        winner, best = studies[0].winner, results[0][studies[0].winner]
    summaries = [
        {**overview(study.scenario, study.baselines), "best": own[study.winner], **study.held_out()}
        for study, own in zip(studies, results, strict=True)
    ]
    report = {
        "results": [cell for own in results for cell in own],
        "best": best,
        "rank_by": rank_by,
        "repeats": grid.repeats,
        "scenarios": summaries,
        "wins": _wins(studies, grid),
    }
    return report, grid.cells[winner]
