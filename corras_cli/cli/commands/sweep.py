"""`corras sweep`: cross-validate a grid of models, losses and λ."""

import math
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from corras_cli.cli.data import check_outputs, data_options, load
from corras_cli.cli.models import (
    LOSS_NAMES,
    MODEL_NAMES,
    Folds,
    Given,
    Repeats,
    hyperparameters,
    parse_lambda,
)
from corras_cli.cli.options import Jobs, Plot, Scheduler, Seed, names, option, stepped, with_groups
from corras_cli.cli.terminal import Format, FormatOption, note, progress, show
from corras_cli.core.models import MODELS
from corras_cli.core.settings import Settings
from corras_cli.errors import InputError
from corras_cli.evaluation.grid import Grid
from corras_cli.evaluation.sweep import sweep
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.files.kinds import MODEL, PLOT
from corras_cli.io.tabular.forms import is_scenario_directory
from corras_cli.parallel import Workers
from corras_cli.report.charts.parameters import sweep_charts
from corras_cli.report.plots import check_plot, write_plot
from corras_cli.report.sweeps import csv_table, sweep_document
from corras_cli.scenario import Scenario
from corras_cli.selection.fitting import check_settings
from corras_cli.selection.selector import Selector


class RankBy(StrEnum):
    par10 = "par10"
    tau = "tau"
    schedule = "schedule"


def _families(
    models: list[str], losses: list[str], given: Given, seed: int
) -> tuple[Settings, ...]:
    pairs = [
        Settings(model, loss, **given, seed=seed)
        for model in models or [""]
        for loss in losses or ["pl"]
    ]
    check_settings(pairs, [*given, "loss"] if losses else list(given))
    # A model without a loss is the same under each.
    distinct = (s if MODELS[s.model].has_loss else replace(s, loss="pl") for s in pairs)
    return tuple(dict.fromkeys(distinct))


def _lambdas(text: str) -> tuple[float | str, ...]:
    shares: set[float | str] = set()
    for part in names([text]):
        shares.update(stepped(part, "--lambda") if ":" in part else [parse_lambda(part)])
    return tuple(sorted(shares, key=lambda share: math.inf if share == "auto" else share))


def load_each(data: list[Path], reading: DataOptions, jobs: int | None = None) -> list[Scenario]:
    """Read a scenario from each ASlib directory, and one from all of the tables."""
    tables = [path for path in data if not is_scenario_directory(path)]
    sources = [*([path] for path in data if path not in tables), tables]
    loaded = {paths[0]: load(paths, reading, jobs=jobs) for paths in sources if paths}
    if len({scenario.name for scenario in loaded.values()}) == len(loaded):
        return list(loaded.values())
    # Two scenarios have one name, so each is named after its path.
    return [replace(scenario, name=str(path)) for path, scenario in loaded.items()]


@with_groups(details=hyperparameters, reading=data_options)
def command(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...",
            help="ASlib directories, each a scenario, or tables, which are read as one.",
        ),
    ],
    *,
    model: Annotated[
        list[str] | None,
        option(f"Some of {MODEL_NAMES}.", "Grid", metavar="A,B", show_default="forest"),
    ] = None,
    loss: Annotated[
        list[str] | None, option(f"Some of {LOSS_NAMES}.", "Grid", metavar="A,B", show_default="pl")
    ] = None,
    lambdas: Annotated[
        str, option("A list, or FROM:TO:STEP.", "Grid", "--lambda", metavar="GRID")
    ] = "0:1:0.1",
    rank_by: Annotated[RankBy, option("What makes a cell best.", "Grid")] = RankBy.par10,
    folds: Folds = None,
    repeats: Repeats = 1,
    nested: Annotated[
        bool, option("Choose each fold's cell by nested validation.", "Protocol", "--nested")
    ] = False,
    output: Annotated[
        Path | None,
        option(
            "Fit the winner on all data, and save it.", "Output", "--output", "-o", metavar="FILE"
        ),
    ] = None,
    style: FormatOption = Format.table,
    plot: Plot = None,
    details: Given,
    reading: DataOptions,
    resume: Annotated[
        Path | None, option("Keep and reuse finished work here.", "Work", metavar="DIR")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the best λ and model.

    ```
    corras sweep scenario/ --model forest,linear -o model.pkl
    corras sweep aslib/SAT11-* --paper --loss pl,hinge --plot sweep.png
    ```
    """
    families = _families(names(model), names(loss), details, seed)
    grid = Grid(families, _lambdas(lambdas), repeats, folds, rank_by == RankBy.schedule, nested)
    check_settings(grid.cells)
    data = list(dict.fromkeys(data))
    check_plot(plot)
    check_outputs({MODEL: output, PLOT: plot}, data, reading)
    scenarios = load_each(data, reading, jobs)
    if output and len(scenarios) > 1:
        raise InputError("-o saves one model, so it needs one scenario. Sweep each on its own.")
    with progress("Sweeping") as advance:
        report, winner = sweep(
            scenarios, grid, rank_by.value, Workers(jobs, scheduler, advance), resume
        )
    show(style, report, sweep_document(report), csv_table(report))
    with progress("Writing"):
        if plot:
            write_plot(plot, *sweep_charts(report), panels=True)
        if output:
            Selector.fit(scenarios[0], winner, jobs).save(output)
    if output:
        note(f"Wrote the best cell, fitted on all instances, to {output}.")
