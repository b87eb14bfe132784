"""DATA and its options, as every command takes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from corras_cli.cli.options import Encoding, TimeUnit, option
from corras_cli.cli.terminal import note, progress
from corras_cli.data.load import read_scenario
from corras_cli.errors import counted, listed, quoted
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.files.atomic import check_output
from corras_cli.io.files.kinds import Kind
from corras_cli.io.readings.stated import with_reading
from corras_cli.parallel import Workers
from corras_cli.report.blocks import abridged
from corras_cli.scenario import Scenario, Status

DATA_HELP = "ASlib directories or tables of runtimes. Several are read as one data set."
_MOST_NAMED = 10
Names = list[str] | None


def data_paths(
    paths: Annotated[list[Path], typer.Argument(metavar="DATA...", help=DATA_HELP)],
) -> list[Path]:
    return paths


class Missing(StrEnum):
    timeout = "timeout"
    not_run = "not-run"


def _column(text: str) -> object:
    return option(text, "Columns", metavar="NAME")


def data_options(
    reading_file: Annotated[
        Path | None,
        option("A YAML file that says how to read the table.", "Data", "--reading", metavar="FILE"),
    ] = None,
    features: Annotated[
        Path | None, option("The table of features.", "Data", metavar="FILE")
    ] = None,
    instances: Annotated[
        Path | None, option("Compute features from the files here.", "Data", metavar="DIR")
    ] = None,
    cutoff: Annotated[float | None, option("The runs' time limit.", "Data", metavar="TIME")] = None,
    time_unit: Annotated[
        TimeUnit | None, option("The unit of the times and of --cutoff.", "Data")
    ] = None,
    only: Annotated[Names, option("Keep only these solvers.", "Data", metavar="A,B")] = None,
    exclude: Annotated[Names, option("Leave these solvers out.", "Data", metavar="A,B")] = None,
    feature_costs: Annotated[
        Path | None, option("A table of each feature step's times.", "Data", metavar="FILE")
    ] = None,
    missing: Annotated[Missing | None, option("What a gap in the table means.", "Data")] = None,
    solved: Annotated[Names, option("A status that means solved.", "Data", metavar="WORD")] = None,
    failed: Annotated[
        Names, option("A status or cell that means failed.", "Data", metavar="WORD")
    ] = None,
    not_run: Annotated[
        Names, option("A status or cell that means no run was made.", "Data", metavar="WORD")
    ] = None,
    encoding: Encoding = "utf-8",
    maximize: Annotated[bool, option("Scores; higher is better.", "Data", "--maximize")] = False,
    minimize: Annotated[bool, option("Scores; lower is better.", "Data", "--minimize")] = False,
    measure: Annotated[
        str | None, option("Which of several measures.", "Data", metavar="NAME")
    ] = None,
    group_by: Annotated[
        str | None,
        option("The instances' families: a column, or `directory`.", "Data", metavar="NAME"),
    ] = None,
    instance_column: Annotated[
        Names, _column("Names the instance; repeat to join several.")
    ] = None,
    solver_column: Annotated[Names, _column("Names the solver; repeat to join several.")] = None,
    time_column: Annotated[str | None, _column("Holds the time or score.")] = None,
    status_column: Annotated[Names, _column("Says how the run ended; may be repeated.")] = None,
    ignore_column: Annotated[Names, _column("Is left out; may be repeated.")] = None,
    feature_instance_column: Annotated[
        Names, _column("Names the instance among the features.")
    ] = None,
    ignore_row: Annotated[Names, _column("An instance or summary row to leave out.")] = None,
    keep_name: Annotated[
        Names, _column("A real solver or instance, whatever it looks like.")
    ] = None,
    ignore_rest: Annotated[
        bool, option("The open columns say nothing about the runs.", "Columns", "--ignore-rest")
    ] = False,
    transposed: Annotated[
        bool, option("A row per solver and a column per instance.", "Columns", "--transposed")
    ] = False,
) -> DataOptions:
    given: dict[str, Any] = {name: value for name, value in locals().items() if value is not None}
    # A choice becomes plain text, which is what a saved reading can hold.
    given |= {name: value.value for name, value in given.items() if isinstance(value, StrEnum)}
    given.pop("reading_file", None)
    return with_reading(DataOptions(**given), reading_file)


def check_outputs(
    outputs: Mapping[Kind, Path | None],
    inputs: Iterable[Path | None],
    options: DataOptions,
) -> None:
    """Check early that each output can be written, and replaces no input and no other kind."""
    tables = (options.features, options.feature_costs)
    taken = [*inputs, *(table for table in tables if isinstance(table, Path))]
    for kind, output in outputs.items():
        check_output(output, taken, kind)
        taken.append(output)


def _notes(scenario: Scenario) -> Iterator[str]:
    provenance = scenario.provenance
    yield f"{counted(len(scenario.solvers), 'solver')}: {listed(scenario.solvers, _MOST_NAMED)}."
    if provenance.left_out:
        names = listed(provenance.left_out, len(provenance.left_out))
        yield f"left out {names}; `corras inspect` says why."
    lacking = {"features": provenance.without_features, "runs": provenance.without_runs}
    for what, instances in lacking.items():
        if instances:
            names = abridged(instances, 3, "`corras inspect --format json`")
            yield f"no {what} for {counted(len(instances), 'instance')}: {names}."
    wrong = (scenario.statuses == Status.WRONG).any(2).sum(0).tolist()
    for solver, count in zip(scenario.solvers, wrong, strict=True):
        if count:
            yield (
                f"{quoted(solver)} gave a wrong answer on {counted(count, 'instance')}, which "
                "counts as a failure. It may be wrong elsewhere too; --exclude leaves it out."
            )


def load(
    paths: Sequence[Path], options: DataOptions, quiet: bool = False, jobs: int | None = None
) -> Scenario:
    """Read the data. Unless `quiet`, say what was left out, so that nothing is lost unseen."""
    with progress("Reading") as advance:
        scenario = read_scenario(paths, options, Workers(jobs, progress=advance))
    for text in (*scenario.provenance.notes, *(() if quiet else _notes(scenario))):
        note(f"Note: {text}")
    return scenario
