"""`corras tune command`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from corras_cli.cli.commands.tune import check_tuning_plot, show_tuning
from corras_cli.cli.cutoffs import cutoff_option
from corras_cli.cli.instances import found_instances
from corras_cli.cli.options import (
    Instances,
    Pattern,
    Plot,
    RunJobs,
    Scheduler,
    Seed,
    names,
    option,
    stepped,
)
from corras_cli.cli.terminal import Format, FormatOption, note, progress
from corras_cli.errors import InputError
from corras_cli.judging import Judge
from corras_cli.parallel import Workers
from corras_cli.portfolio.collecting import findings
from corras_cli.portfolio.collecting.collector import CollectRequest, collect
from corras_cli.portfolio.collecting.keys import NUMBER
from corras_cli.portfolio.config import PortfolioConfig, read_solver
from corras_cli.portfolio.feature_source import FeatureSource
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers.answers import AnswerReader
from corras_cli.portfolio.solvers.commands import FOR_FEATURES, Command
from corras_cli.portfolio.solvers.solver import Solver
from corras_cli.tuning.measured import tune_measured

_LAST_NUMBER = AnswerReader(objective=rf"{NUMBER}|\b((?i:nan|inf|infinity))\b")
"""A run that ends on NaN has no score, and must not get that of an earlier number."""


def _solver(words: list[str], success: list[str], scored: bool) -> Solver:
    solver = read_solver({"command": words} | ({"success": success} if success else {}), Path())
    return replace(solver, reader=_LAST_NUMBER, preset=None, scores=True) if scored else solver


def _net(text: str, points: int, logarithmic: bool) -> list[float] | list[str]:
    try:
        ends = [float(part) for part in text.replace(":", ",").split(",")]
    except ValueError:
        ends, words = [], list(dict.fromkeys(names([text])))
        if len(words) > 1 and all(words) and not logarithmic:
            return words
    if len(set(ends)) < 2 or not all(map(math.isfinite, ends)) or (logarithmic and min(ends) <= 0):
        raise InputError(
            "Write --param as NAME=FROM:TO, NAME=FROM:TO:STEP or NAME=A,B,C; numbers above 0 with "
            "--log."
        )
    if text.count(":") == 1 and len(ends) == 2:
        spaced = (np.geomspace if logarithmic else np.linspace)(ends[0], ends[1], points)
        return [float(f"{value:.6g}") for value in spaced]
    return stepped(text, "--param") if ":" in text else ends


def command(
    instances: Instances,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="-- COMMAND...", help="With {instance}, and the parameter's name in braces."
        ),
    ],
    param: Annotated[
        list[str], option("NAME=FROM:TO, NAME=FROM:TO:STEP or NAME=A,B,C.", "Family", metavar="NET")
    ],
    cutoff: Annotated[float, cutoff_option("Each run's time limit.", "Family")],
    points: Annotated[
        int, option("Values to try in FROM:TO.", "Family", min=2, max=1000, metavar="N")
    ] = 11,
    logarithmic: Annotated[bool, option("Space them geometrically.", "Family", "--log")] = False,
    success: Annotated[
        str | None,
        option(
            "The exit codes that mean success.",
            "Family",
            metavar="A,B",
            show_default="0, or a known solver's",
        ),
    ] = None,
    minimize: Annotated[
        bool, option("Minimise the last number printed, not the time.", "Family", "--minimize")
    ] = False,
    maximize: Annotated[
        bool, option("Maximise the last number printed.", "Family", "--maximize")
    ] = False,
    output: Annotated[
        Path | None,
        option(
            "Keep the runs as a scenario, and resume from it.",
            "Output",
            "--output",
            "-o",
            metavar="DIR",
        ),
    ] = None,
    features: Annotated[
        str | None, option("A feature command, for that scenario.", "Output", metavar="COMMAND")
    ] = None,
    redo: Annotated[
        list[str] | None,
        option("Measure these values of that scenario afresh.", "Output", metavar="p=A,p=B"),
    ] = None,
    style: FormatOption = Format.table,
    plot: Plot = None,
    pattern: Pattern = "*",
    seed: Seed = 0,
    jobs: RunJobs = None,
    scheduler: Scheduler = None,
) -> None:
    """The best value of any program's parameter, by running it.

    ```
    corras tune command --param p=0:2 --cutoff 10 instances/ -- ./solver --p {p} {instance}
    ```
    """
    if len(param) > 1:
        raise InputError("Give --param once. To search several parameters, use `corras configure`.")
    name, _, net = param[0].partition("=")
    values = _net(net, points, logarithmic)
    if plot and isinstance(values[0], str):
        raise InputError("--plot needs a parameter whose values are numbers. Leave it out.")
    if name == "instance" or not any(f"{{{name}}}" in word for word in words):
        raise InputError(
            f"The command must have {{{name}}} where the value goes, besides {{instance}}."
        )
    if (minimize and maximize) or ((features or redo) and not output):
        raise InputError(
            "Give at most one of --minimize and --maximize, and --features or --redo only with -o."
        )
    codes, scored = [] if success is None else names([success]), minimize or maximize
    if not all(code.isdecimal() for code in codes):
        raise InputError("--success must list exit codes, as in --success 10,20.")
    solvers, parameters = {}, dict[str, float | str]()
    for value in values:
        # Adding zero turns -0 into 0.
        text = value if isinstance(value, str) else f"{value + 0.0:.12g}"
        filled = [word.replace(f"{{{name}}}", text) for word in words]
        solvers[f"{name}={text}"] = _solver(filled, codes, scored)
        parameters[f"{name}={text}"] = value
    extractor = Command.parse(features, Path(), known=FOR_FEATURES) if features else None
    source = FeatureSource(command=extractor) if extractor else None
    portfolio = PortfolioConfig(cutoff, solvers, source, judge=Judge(maximize if scored else None))
    check_tuning_plot(plot)
    _, files = found_instances(instances, None, pattern, output, solvers.values())
    with Runner() as runner, runner.scratch() as scratch, progress("Running") as advance:
        request = CollectRequest(
            instances, files, output or scratch, redo=names(redo), scored=scored
        )
        result = collect(portfolio, request, Workers(jobs, scheduler, advance), note).results
    for message in (*findings.wrong_answers(result), *findings.crashes(result)):
        note(f"Warning: {message}")
    tuning = tune_measured(result.scenario, parameters, seed)
    show_tuning(tuning, name, style, plot, logarithmic)
    if output:
        note(f"Wrote the runs to {output}. To choose the value per instance: corras fit {output}")
