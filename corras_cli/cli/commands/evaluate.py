"""`corras evaluate`: measure a selector, report on it, and gate on its figures."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from corras_cli.cli.data import check_outputs, data_options, load
from corras_cli.cli.gates import Gates
from corras_cli.cli.models import Folds, Given, Repeats, hyperparameters, one_model, settings_of
from corras_cli.cli.options import Cores, Jobs, Plot, Scheduler, option, with_groups
from corras_cli.cli.terminal import Format, FormatOption, note, progress, show
from corras_cli.core.models.tree import TREE
from corras_cli.errors import InputError, option_name
from corras_cli.evaluation.baseline import read_baseline
from corras_cli.evaluation.findings.learning_curve import learning_curve
from corras_cli.evaluation.findings.predictions import PREDICTIONS, prediction_lines
from corras_cli.evaluation.protocols import cross_validate
from corras_cli.evaluation.report import Report, summarise
from corras_cli.evaluation.saved import evaluate
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.files.atomic import write_file
from corras_cli.io.files.kinds import JUNIT, MODEL, PAGE, PLOT
from corras_cli.io.files.versioned import to_json
from corras_cli.parallel import Workers
from corras_cli.report.advice import advice_lines
from corras_cli.report.blocks import NARROW
from corras_cli.report.charts.evaluation import learning_chart, policy_cactus
from corras_cli.report.evaluations import csv_table, evaluation_document
from corras_cli.report.plots import check_plot, write_plot
from corras_cli.selection.selector import Selector


def _file(text: str, *names: str) -> object:
    return option(text, "Output", *names, metavar="FILE")


@dataclass(frozen=True)
class _Files:
    html: Annotated[Path | None, _file("Write the report as one page, with charts.")] = None
    predictions: Annotated[Path | None, _file("Write each decision, as JSON Lines.")] = None
    junit: Annotated[Path | None, _file("Write the gates as JUnit XML.")] = None
    plot: Plot = None

    def check(self, inputs: Sequence[Path | None], reading: DataOptions) -> None:
        check_plot(self.plot)
        kinds = {PAGE: self.html, PREDICTIONS: self.predictions, JUNIT: self.junit, PLOT: self.plot}
        check_outputs(kinds, inputs, reading)

    def write(self, report: Report, saved: Selector | None) -> None:
        if self.html:
            from corras_cli.report.page.document import page

            scenario, settings, tree = report.evaluation.scenario, report.evaluation.settings, None
            if settings.model == TREE:
                tree = saved or Selector.fit(scenario, settings)
            typed = shlex.join(["corras", *sys.argv[1:]])
            write_file(self.html, page(report, typed, tree), PAGE)
        if self.predictions:
            lines = (f"{to_json(line)}\n" for line in prediction_lines(report.evaluation))
            write_file(self.predictions, "".join(lines), PREDICTIONS)
        if self.junit:
            from corras_cli.report.junit import junit

            failures = {one.measure: None if one.passed else str(one) for one in report.checks}
            summary = [*report.notes, *advice_lines(report)]
            write_file(self.junit, junit(report.evaluation.scenario.name, failures, summary), JUNIT)
        if self.plot:
            curves = [learning_chart(report.curve)] if report.curve else []
            write_plot(self.plot, [policy_cactus(report.evaluation), *curves])


def _saved_model(paths: list[Path], given: Given, seed: int | None) -> Selector | None:
    """Load the model at the first path, if that is one."""
    saved = MODEL.is_at(paths[0])
    if any(map(MODEL.is_at, paths[1:])) or (saved and len(paths) == 1):
        raise InputError("Give one model, and then its data: corras evaluate model.pkl DATA")
    if not saved:
        return None
    if fixed := [option_name(name) for name in given if name != "feature_costs"]:
        raise InputError(
            f"{', '.join(fixed)} can't change a saved model. Leave it, or the model, out."
        )
    selector = Selector.load(paths[0])
    if seed is None:
        return selector
    return replace(selector, settings=replace(selector.settings, seed=seed))


@with_groups(
    model=one_model, details=hyperparameters, reading=data_options, gates=Gates, files=_Files
)
def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL] DATA...",
            help="The data to cross-validate on, or a saved model and the data to score it on.",
        ),
    ],
    *,
    folds: Folds = None,
    repeats: Repeats = 1,
    cores: Cores = 1,
    include_seen: Annotated[
        bool,
        option("Score a saved model on its training instances too.", "Protocol", "--include-seen"),
    ] = False,
    curve: Annotated[
        bool, option("Show whether more instances would help.", "Protocol", "--learning-curve")
    ] = False,
    gates: Gates,
    style: FormatOption = Format.table,
    detailed: Annotated[
        bool, option("Show every figure, the picks and the largest losses.", "Output", "--details")
    ] = False,
    files: _Files,
    model: Given,
    details: Given,
    reading: DataOptions,
    seed: Annotated[
        int | None,
        option("The seed of every random choice.", "Work", min=0, metavar="N", show_default="0"),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Say whether selecting pays, and what to run.

    ```
    corras evaluate scenario/ --cores 2 --html report.html
    corras evaluate scenario/ --min-gap-closed 0.5 --junit gates.xml
    corras evaluate model.pkl new-scenario/
    ```
    """
    given, baseline = model | details, read_baseline(gates.baseline) if gates.baseline else None
    if detailed and style in (Format.json, Format.csv):
        raise InputError(f"--details has no effect with --format {style}. Leave one of them out.")
    files.check([*paths, gates.baseline], reading)
    selector = _saved_model(paths, given, seed)
    if include_seen and not selector:
        raise InputError("--include-seen is for a saved model: corras evaluate model.pkl DATA")
    settings = settings_of(given, seed or 0)
    scenario = load(paths[1:] if selector else paths, reading, jobs=jobs)
    gates.require_applicable(scenario.cutoff, cores)
    # This is `Journal.search`, whose module would add a tenth to the time that imports take.
    if any((path / "journal" / "search.json").is_file() for path in paths):
        note(
            "Warning: the search of `corras configure` has seen most of these instances, which "
            "flatters what it found. Its own report has figures for instances that it never saw."
        )

    with progress("Evaluating") as advance:
        workers = Workers(jobs, scheduler, advance)
        protocol: Given = {
            "folds": folds,
            "repeats": repeats,
            "cores": cores,
            "workers": workers,
            "keep_decisions": files.predictions is not None,
        }
        if selector:
            evaluation = evaluate(
                selector,
                scenario,
                include_seen=include_seen,
                gated=gates.active,
                feature_costs=settings.feature_costs,
                **protocol,
            )
        else:
            evaluation = cross_validate(scenario, settings, **protocol)
        report = summarise(evaluation, learning_curve(evaluation, workers) if curve else None)
    report = gates.check(report, baseline)
    with progress("Writing"):
        files.write(report, selector)
    show(style, report.to_json(), evaluation_document(report, detailed), csv_table(report), NARROW)
    if failures := [f"Gate failed: {check}." for check in report.failures]:
        for line in (*failures, *report.baseline_notes):
            note(line)
        raise typer.Exit(1)
