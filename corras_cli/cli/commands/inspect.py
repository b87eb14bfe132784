"""`corras inspect`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from corras_cli.cli.data import DATA_HELP, check_outputs, data_options, load
from corras_cli.cli.options import Accuracy, Confidence, Plot, option, with_groups
from corras_cli.cli.terminal import Format, FormatOption, note, progress, show, show_record
from corras_cli.core.theory.bounds import CONFIDENCE
from corras_cli.errors import InputError, quoted
from corras_cli.inspection.model import inspect_model
from corras_cli.inspection.survey import inspect
from corras_cli.io.aslib.write import export_aslib
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.files.atomic import check_new_directory, write_file
from corras_cli.io.files.kinds import MODEL, PLOT
from corras_cli.io.readings.points import OpenPointsError
from corras_cli.io.readings.stated import READING, reading_text, stated_keys
from corras_cli.portfolio.logs.staleness import inspect_log, is_log
from corras_cli.report.blocks import NARROW
from corras_cli.report.charts.costs import solver_cactus
from corras_cli.report.inspections import inspection_document, portfolio_table
from corras_cli.report.models import model_document, model_table
from corras_cli.report.plots import check_plot, write_plot
from corras_cli.scenario import Scenario


def _load_and_save(paths: list[Path], reading: DataOptions, target: Path | None) -> Scenario:
    """Load the data. Write its reading to `target` or, if that stops, what is sure so far."""
    if target is None:
        return load(paths, reading, quiet=True)

    def save(keys: Mapping[str, Any], remarks: str) -> None:
        write_file(target, reading_text(keys, remarks, target), READING)
        note(f"Wrote the reading to {target}. Edit it, and give it with --reading.")

    try:
        scenario = load(paths, reading, quiet=True)
    except OpenPointsError as error:
        save(error.settled, str(error))
        raise
    left_out = (f"Left out {quoted(n)}: {why}" for n, why in scenario.provenance.left_out.items())
    save(scenario.provenance.reading or stated_keys(reading), "\n".join(left_out))
    return scenario


@with_groups(reading=data_options)
def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...|MODEL|LOG", help=f"{DATA_HELP} Or a saved model, or a log."
        ),
    ],
    *,
    style: FormatOption = Format.table,
    plot: Plot = None,
    export: Annotated[
        Path | None, option("Write the data as a new ASlib directory.", "Output", metavar="DIR")
    ] = None,
    save_reading: Annotated[
        Path | None, option("Write how the table is read, to edit.", "Output", metavar="FILE")
    ] = None,
    confidence: Confidence = CONFIDENCE,
    accuracy: Accuracy = None,
    reading: DataOptions,
) -> None:
    """Show what selecting could gain, which solvers are needed, and the data's problems.

    Given a model, show its solvers, features and settings. Given the directory of
    `corras run --log`, say whether the model is stale.

    ```
    corras inspect scenario/ --plot cactus.png
    corras inspect results.csv --cutoff 5000 --export scenario/
    corras inspect results.csv --save-reading reading.yaml
    corras inspect model.pkl
    corras inspect log/
    ```
    """
    for_data = (plot, export, save_reading, accuracy, confidence, reading)
    is_alone = len(paths) == 1 and for_data == (None, None, None, None, CONFIDENCE, data_options())
    if log := next(filter(is_log, paths), None):
        if not is_alone:
            raise InputError(f"{log} is a log, which is inspected with no option but --format.")
        # Imported here, since it loads all that `collect` needs.
        from corras_cli.report.logs import log_document, log_json

        found = inspect_log(log)
        show_record(style, log_json(found), log_document(found))
        return
    if model := next((path for path in paths if path.suffix == ".pkl" or MODEL.is_at(path)), None):
        if not is_alone:
            raise InputError(
                f"{model} is a model, which is inspected alone, with no option but --format. "
                "To score it on data, use `corras evaluate MODEL DATA`."
            )
        selector, report = inspect_model(model)
        show(style, report, model_document(selector, report), model_table(report), NARROW)
        return
    check_plot(plot)
    check_outputs({PLOT: plot, READING: save_reading}, paths, reading)
    if export:
        check_new_directory(export)
    scenario = _load_and_save(paths, reading, save_reading)
    with progress("Inspecting"):
        report = inspect(scenario, confidence, accuracy)
        notes = export_aslib(scenario, export) if export else []
        if plot:
            write_plot(plot, [solver_cactus(scenario)])
    show(style, report, inspection_document(scenario, report), portfolio_table(report))
    for text in notes:
        note(f"Note: {text}")
    if export:
        note(f"Wrote the scenario to {export}.")
