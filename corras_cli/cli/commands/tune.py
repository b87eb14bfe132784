"""`corras tune`, for the families of algorithms that corras runs itself."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from corras_cli.cli.options import (
    Accuracy,
    Confidence,
    Encoding,
    Instances,
    Jobs,
    Pattern,
    Plot,
    Seed,
    option,
)
from corras_cli.cli.terminal import Format, FormatOption, progress, show
from corras_cli.core.descent import Problem, least_squares, logistic
from corras_cli.core.theory.bounds import CONFIDENCE
from corras_cli.errors import InputError, SettingError
from corras_cli.io.files.atomic import check_output
from corras_cli.io.files.instances import find_instances
from corras_cli.io.files.kinds import PLOT
from corras_cli.parallel import Workers
from corras_cli.report.charts.parameters import tuning_chart
from corras_cli.report.plots import check_plot, write_plot
from corras_cli.report.tunings import tuning_document, tuning_table
from corras_cli.tuning import tune_step_size
from corras_cli.tuning.graphs import read_graph
from corras_cli.tuning.greedy import tune_greedy
from corras_cli.tuning.matrices import read_system
from corras_cli.tuning.result import Tuning

LOGISTIC_L2 = 0.01


class Objective(StrEnum):
    least_squares = "least-squares"
    logistic = "logistic"


def check_tuning_plot(plot: Path | None) -> None:
    check_plot(plot)
    check_output(plot, kind=PLOT)


def show_tuning(
    tuning: Tuning, name: str, style: Format, plot: Path | None, logarithmic: bool
) -> None:
    show(style, tuning.to_json(), tuning_document(tuning, name), tuning_table(tuning, name))
    if plot:
        with progress("Drawing"):
            write_plot(plot, [tuning_chart(tuning, name, logarithmic)])


def greedy(
    graphs: Instances,
    adaptive: Annotated[
        bool, option("Update the degrees as vertices go.", "Family", "--adaptive")
    ] = False,
    end: Annotated[float, option("The largest p to try.", "Family", "--max", metavar="P")] = 1.0,
    confidence: Confidence = CONFIDENCE,
    accuracy: Accuracy = None,
    style: FormatOption = Format.table,
    plot: Plot = None,
    pattern: Pattern = "*",
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """The exact best p for weighted independent set by w / (1 + degree)^p.

    ```
    corras tune greedy graphs/ --adaptive --plot greedy.png
    ```
    """
    with progress("Tuning") as advance:
        check_tuning_plot(plot)
        files = find_instances(graphs, pattern).values()
        loaded = [read_graph(path, encoding) for path in files]
        workers = Workers(jobs, progress=advance)
        tuning = tune_greedy(loaded, end, adaptive, confidence, accuracy, seed, workers)
    show_tuning(tuning, "p", style, plot, logarithmic=False)


def _problem(path: Path, objective: Objective, l2: float | None) -> Problem:
    matrix, target = read_system(path)
    try:
        if objective == Objective.logistic:
            return logistic(matrix, target, LOGISTIC_L2 if l2 is None else l2)
        return least_squares(matrix, target, l2 or 0)
    except SettingError as error:
        raise InputError(f"{path}: {error.as_option()}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}.") from None


def step_size(
    problems: Instances,
    objective: Annotated[
        Objective, option("The function of A and b.", "Family")
    ] = Objective.least_squares,
    l2: Annotated[
        float | None,
        option(
            "The weight of ½‖x‖².",
            "Family",
            "--l2",
            min=0,
            max=1e100,
            metavar="X",
            show_default=f"0; {LOGISTIC_L2} if logistic",
        ),
    ] = None,
    tolerance: Annotated[
        float, option("By how much the gradient must shrink.", "Family", metavar="X")
    ] = 1e-6,
    max_iterations: Annotated[
        int, option("What not converging costs.", "Family", metavar="N")
    ] = 10_000,
    style: FormatOption = Format.table,
    plot: Plot = None,
    pattern: Pattern = "*.npz",
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """The step size at which gradient descent needs the fewest iterations.

    ```
    corras tune step-size problems/ --objective logistic
    ```
    """
    with progress("Tuning") as advance:
        check_tuning_plot(plot)
        files = find_instances(problems, pattern).values()
        loaded = [_problem(path, objective, l2) for path in files]
        workers = Workers(jobs, progress=advance)
        tuning = tune_step_size(loaded, tolerance, max_iterations, seed, workers)
    show_tuning(tuning, "step", style, plot, logarithmic=True)
