"""`corras select`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from corras_cli.cli.options import Cores, Encoding, Exclude, ModelFile, Only, names, option
from corras_cli.cli.questions import Questions, explainer_of
from corras_cli.cli.terminal import Format, FormatOption, note, progress, results, show
from corras_cli.core.decide.policy import PolicyName
from corras_cli.errors import InputError, counted
from corras_cli.io.files.text import STDIN
from corras_cli.report.blocks import abridged
from corras_cli.report.decisions import DecisionWriter, slices_table
from corras_cli.selection.decision import Slice
from corras_cli.selection.policies import following
from corras_cli.selection.selector import Selector

MANY_PATHS, LARGE_BYTES = 20, 200_000
"""Fewer or smaller files are answered before a progress bar would have appeared."""


def _is_large(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and path.stat().st_size > LARGE_BYTES)


def _answer_all(questions: Questions, paths: Sequence[Path], instances: bool) -> None:
    # On a terminal, the answers themselves show the progress.
    slow = not sys.stdout.isatty() and (len(paths) > MANY_PATHS or any(map(_is_large, paths)))
    with progress("Selecting", wanted=slow) as advance:
        unfamiliar = questions.writer.all(questions.from_paths(paths, instances, advance))
    # The other formats say so beside each instance.
    if unfamiliar and questions.writer.style in (Format.csv, Format.markdown):
        count = counted(len(unfamiliar), "instance")
        note(f"Note: The model is unfamiliar with {count}: {abridged(unfamiliar, 3)}.")


def _show_presolve(slices: Sequence[Slice], unit: str | None, style: Format) -> None:
    table = slices_table("", slices, unit)
    document = [table if slices else "Nothing needs to run before the features."]
    show(style, [piece.to_json() for piece in slices], document, table)


def command(
    model: ModelFile,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FEATURES|FILE...",
            help="A table of features, `-` for stdin, or instance files and directories.",
        ),
    ] = None,
    best: Annotated[bool, option("Print only the best solver's name.", "Output", "--best")] = False,
    top: Annotated[
        int | None, option("Show the best K solvers.", "Output", min=1, metavar="K")
    ] = None,
    schedule: Annotated[bool, option("Show each schedule.", "Output", "--schedule")] = False,
    explain: Annotated[
        bool, option("Say why: the most similar training instances.", "Output", "--explain")
    ] = False,
    presolve: Annotated[
        bool, option("Print the slices to run before computing features.", "Output", "--presolve")
    ] = False,
    stream: Annotated[
        bool, option("Answer each line as it arrives.", "Output", "--stream")
    ] = False,
    style: FormatOption = Format.table,
    cores: Cores = 1,
    policy: Annotated[
        PolicyName, option("Which plan to show, as `corras evaluate` advises.", "Planning")
    ] = PolicyName.schedule,
    only: Only = None,
    exclude: Exclude = None,
    elapsed: Annotated[
        float | None, option("Plan for the time left after this much.", "Planning", metavar="TIME")
    ] = None,
    instances: Annotated[
        bool, option("The paths are instances, whatever their names.", "Data", "--instances")
    ] = False,
    data: Annotated[
        list[Path] | None,
        option("The training data, so that --explain names instances.", "Data", metavar="DATA"),
    ] = None,
    instance_column: Annotated[
        list[str] | None, option("The column that names the instance.", "Data", metavar="NAME")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Rank the solvers for new instances.

    ```
    corras select model.pkl features.csv --schedule
    corras select model.pkl --policy fixed
    corras select model.pkl a.smt2 b.smt2.gz --best
    extractor a.cnf | corras select model.pkl - --best
    ```
    """
    if best and (top or schedule or presolve or explain or cores > 1 or style != Format.table):
        raise InputError(
            "--best prints one bare name. Leave out --top, --schedule, --presolve, --explain, "
            "--cores and --format."
        )
    if presolve and (paths or stream or explain or elapsed is not None):
        raise InputError(
            "--presolve comes before the features. Leave out FEATURES, --stream, --explain and "
            "--elapsed."
        )
    if data and not explain:
        raise InputError("--data names the instances that --explain shows. Add --explain.")
    if explain and style == Format.csv:
        raise InputError("An explanation doesn't fit in CSV. Use --format json.")
    if instances and instance_column:
        raise InputError("--instance-column is for tables. Leave out it or --instances.")
    if stream and len(paths or ()) > 1:
        raise InputError("--stream reads one file, or standard input. Give at most one path.")
    selector = following(Selector.load(model), policy, cores)
    among = names(only, selector.solvers), names(exclude, selector.solvers)
    request = selector.request(*among, elapsed, cores)
    if (schedule and cores == 1) or presolve:
        selector.measure.require_cutoff("A schedule")
    if presolve:
        _show_presolve(selector.presolve(*among, cores), selector.measure.unit, style)
        return
    explainer = explainer_of(selector, data or (), encoding) if explain else None
    writer = DecisionWriter(
        sys.stdout,
        style="best" if best else style,
        solvers=int(request.allowed.sum()),
        top=top,
        schedule=schedule or cores > 1 or (policy == PolicyName.fixed and selector.measure.timed),
        explained=explain,
        unit=selector.measure.unit,
    )
    questions = Questions(selector, request, writer, instance_column or (), encoding, explainer)
    with results():
        if stream:
            answer_lines = questions.stream_files if instances else questions.stream_rows
            answer_lines(paths[0] if paths else STDIN)
        elif paths:
            _answer_all(questions, paths, instances)
        elif selector.features and elapsed is None:
            wanted = "FILE..." if selector.extractor else "features.csv"
            raise InputError(f"This model needs features: corras select {model} {wanted}")
        else:
            writer.all([questions.without_features()])
