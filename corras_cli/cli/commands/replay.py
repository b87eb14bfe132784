"""`corras online replay`."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from corras_cli.cli.commands.online import FeedbackOption
from corras_cli.cli.data import check_outputs, data_options, load
from corras_cli.cli.options import Plot, Seed, option, with_groups
from corras_cli.cli.terminal import Format, FormatOption, progress, show_record
from corras_cli.core.arrays import Array
from corras_cli.core.theory.regret import unit_costs
from corras_cli.errors import InputError
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.files.instances import find_instances
from corras_cli.io.files.kinds import PLOT
from corras_cli.online.replay import greedy_costs, replay
from corras_cli.online.state import Feedback
from corras_cli.report.blocks import Listing
from corras_cli.report.charts.parameters import regret_chart
from corras_cli.report.plots import check_plot, write_plot
from corras_cli.tuning.graphs import read_graph
from corras_cli.tuning.greedy import greedy_curves

POINTS = 101


def _greedy_rounds(
    directories: list[Path], reading: DataOptions, adaptive: bool, points: int
) -> tuple[Array, list[str]]:
    """Return each graph's cost at each value of p, and those values' names."""
    if reading != DataOptions(encoding=reading.encoding):
        raise InputError("--greedy reads graphs, so leave out the options for tables.")
    with progress("Reading"):
        files = [file for directory in directories for file in find_instances(directory).values()]
        graphs = [read_graph(file, reading.encoding) for file in files]
        net = np.linspace(0, 1, points)
        costs = greedy_costs(graphs, greedy_curves(graphs, 1, adaptive), net)
    return costs, [f"p={p:.6g}" for p in net]


def _table(report: dict[str, Any]) -> Listing:
    rows = [
        (f"the learner's cost, with {report['feedback']} feedback", report["mean_cost"]),
        (f"the best fixed choice's cost ({report['best_fixed']})", report["best_fixed_cost"]),
        ("regret: the difference", report["regret"]),
        ("the most that the regret can be", report["regret_bound"]),
    ]
    return Listing(
        f"Expected over {report['instances']:,} instances", ("what", "per instance"), rows
    )


@with_groups(reading=data_options)
def command(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...",
            help="ASlib directories or tables; with --greedy, graphs.",
        ),
    ],
    *,
    feedback: FeedbackOption = Feedback.full,
    shuffle: Annotated[
        bool, option("Take the instances at random, not by name.", "Learner", "--shuffle")
    ] = False,
    greedy: Annotated[
        bool, option("Choose p of the greedy family, over graphs.", "Family", "--greedy")
    ] = False,
    adaptive: Annotated[
        bool, option("Update the degrees as vertices go.", "Family", "--adaptive")
    ] = False,
    points: Annotated[
        int | None,
        option(
            "The net's values of p, from 0 to 1.",
            "Family",
            min=2,
            max=10_000,
            metavar="N",
            show_default=str(POINTS),
        ),
    ] = None,
    style: FormatOption = Format.table,
    plot: Plot = None,
    reading: DataOptions,
    seed: Seed = 0,
) -> None:
    """Measure the learner's regret on recorded data.

    ```
    corras online replay scenario/ --feedback bandit --plot regret.png
    corras online replay graphs/ --greedy
    ```
    """
    check_plot(plot)
    check_outputs({PLOT: plot}, data, reading)
    if greedy:
        costs, choices = _greedy_rounds(data, reading, adaptive, points or POINTS)
        unit = "the share of a graph's weight that is left out"
    elif adaptive or points:
        raise InputError("--adaptive and --points have no effect without --greedy.")
    else:
        scenario = load(data, reading)
        costs, choices = unit_costs(scenario.runs), list(scenario.solvers)
        timed = scenario.measure.timed
        unit = "penalised times over 10 × cutoff" if timed else "scores scaled to [0, 1]"
    with progress("Replaying"):
        order = np.random.default_rng(seed).permutation(len(costs)) if shuffle else slice(None)
        result = replay(costs[order], choices, feedback.value, seed)
        if plot:
            write_plot(plot, [regret_chart(result)])
    report = result.to_json()
    show_record(style, report, [_table(report), f"Costs are {unit}."])
