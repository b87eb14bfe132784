"""Charts of a result against a parameter: a sweep's λ, a tuned value, or the instances so far."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from corras_cli.core.measure import Measure
from corras_cli.evaluation.records import Record
from corras_cli.report.charts.chart import DASHED, Axis, Chart, Look, Series
from corras_cli.report.sweeps import cells_of, family

if TYPE_CHECKING:
    from corras_cli.online.replay import Replay
    from corras_cli.tuning.result import Tuning

SWEEPS_PER_ROW = 3
FLATTENING = 20
"""Runs that fail can cost this many times the best, which would flatten a linear axis."""


def _lambda_charts(report: Record, scenario: Record) -> tuple[Chart, Chart]:
    """Return the paper's Figures 2 and 3: τ, and PAR10, against λ."""
    measure = Measure.of_report(scenario)
    cells = [cell for cell in cells_of(report, scenario) if cell["lambda"] != "auto"]
    title = f"{scenario['scenario']}, {measure}" if measure.timed else scenario["scenario"]

    def curves(key: str) -> list[Series]:
        series = []
        for number, name in enumerate(dict.fromkeys(map(family, cells))):
            points = [(cell["lambda"], cell[key]) for cell in cells if family(cell) == name]
            x, y = np.array(points, float).T
            series.append(Series(name, x, y, Look.numbered(number)))
        return series

    level = np.full(2, scenario["single_best"][measure.key])
    single = Series("single best solver", np.array([0, 1]), level, DASHED)
    return (
        Chart.of(title, "λ", "Kendall's τ", curves("kendall_tau")),
        Chart.of(title, "λ", measure.with_unit(measure.label), [*curves(measure.key), single]),
    )


def sweep_charts(report: Record) -> tuple[list[Chart | None], int]:
    """Lay out the scenarios' τ above their PAR10. Return the charts, and how many make a row."""
    pairs = [_lambda_charts(report, scenario) for scenario in report["scenarios"]]
    columns = min(len(pairs), SWEEPS_PER_ROW)
    taus, costs = zip(*pairs, strict=True)
    return [*taus, *[None] * (-len(pairs) % columns), *costs], columns


def tuning_chart(tuning: "Tuning", parameter: str, logarithmic: bool) -> Chart:
    x, y, look = tuning.curve.starts, tuning.sign * tuning.curve.costs, Look.numbered(0)
    if tuning.end is not None:
        # The cost is constant from each start to the next.
        x, y, look = np.append(x.repeat(2)[1:], tuning.end), y.repeat(2), replace(look, marker=None)
    points = {"best": (tuning.parameter, tuning.mean), **tuning.references}
    series = [
        Series(name, np.array([value]), np.array([mean]), Look.numbered(number), joined=False)
        for number, (name, (value, mean)) in enumerate(points.items(), 1)
    ]
    series.append(Series("", x, y, look))
    across = Axis.around(parameter, [one.x for one in series], logarithmic)
    steep = bool(0 < FLATTENING * y.min() < y.max())
    up = Axis.around(f"mean {tuning.measure}", [one.y for one in series], steep)
    return Chart("", across, up, series)


def regret_chart(replay: "Replay") -> Chart:
    rounds = np.arange(len(replay.regret)) + 1
    series = [
        Series(f"regret, {replay.feedback} feedback", rounds, replay.regret, Look.numbered(0)),
        Series("theoretical bound", rounds, replay.bound, DASHED),
    ]
    top = 1.1 * max(min(3 * replay.bound[-1], 1), replay.regret.max())
    up = Axis("regret per instance", min(0, 1.1 * replay.regret.min()), top)
    return Chart("", Axis.around("instances so far", [rounds]), up, series)
