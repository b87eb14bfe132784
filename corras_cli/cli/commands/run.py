"""`corras run`."""

import io
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from corras_cli.cli.cutoffs import cutoff_option
from corras_cli.cli.options import (
    Cores,
    Exclude,
    ModelFile,
    Only,
    SolversFile,
    TimeUnit,
    names,
    option,
)
from corras_cli.cli.terminal import Format, FormatOption, note, progress, results, show
from corras_cli.core.decide.policy import PolicyName
from corras_cli.errors import InputError, as_text
from corras_cli.features.lists import listed_files
from corras_cli.features.sources import name_of
from corras_cli.io.files.atomic import check_output, write_file, writing
from corras_cli.io.files.kinds import Kind
from corras_cli.io.files.text import STDIN
from corras_cli.io.files.versioned import to_json
from corras_cli.portfolio.api import Portfolio
from corras_cli.portfolio.config import read_portfolio
from corras_cli.portfolio.logs.recording import DEFAULT_LIMIT, SolveLog
from corras_cli.portfolio.racing import clock
from corras_cli.portfolio.racing.race import Listener, Race
from corras_cli.portfolio.racing.result import Result, closing_notes, summary_of
from corras_cli.report.blocks import printable
from corras_cli.selection.decision import Decision
from corras_cli.selection.selector import Selector

UNSOLVED = 1
SPINNER_DELAY_SECONDS = 0.5
SUMMARY, SOLUTION = Kind("a summary"), Kind("a solver's output")


def _tell(message: str) -> None:
    note(f"corras: {message}")


def _ignore(message: str) -> None:
    pass


def _show_plan(decision: Decision, style: Format) -> None:
    # Imported here, to keep a solve quick to start.
    from corras_cli.report.decisions import slices_table

    table = slices_table(f"Plan for {decision.instance}", decision.schedule or ())
    show(style, decision.to_json(), [table], table)


def _serve(portfolio: Portfolio, cutoff: float | None, cores: int, verbose: bool) -> None:
    """Answer each line of stdin. A caller may never read stderr, so little is written there."""
    portfolio.check_limits(cutoff, cores)
    listener = Listener(_tell, _tell, shares_stderr=True) if verbose else Listener(_ignore)
    has_warned = verbose
    for line in sys.stdin.buffer:
        name = os.fsdecode(line.rstrip(b"\r\n")).removeprefix("\ufeff")
        reply: dict[str, Any] = {"instance": as_text(name)}
        try:
            with portfolio.racing(listed_files(name, Path()), cutoff, cores, listener) as race:
                reply |= vars(Result.of(race))
            del reply["notes"]
            if not reply["output"]:
                del reply["output"]
        except (InputError, OSError) as error:
            reply["error"] = printable(str(error))
        print(to_json(reply), flush=True)
        if portfolio.log and portfolio.log.problem and not has_warned:
            _tell(portfolio.log.problem)
            has_warned = True


@contextmanager
def _late_spinner(wanted: bool) -> Iterator[None]:
    """Show a spinner only after a while, since drawing one takes longer than many a solve."""
    over = threading.Event()

    def spin() -> None:
        if not over.wait(SPINNER_DELAY_SECONDS):
            with progress("Solving", wanted):
                over.wait()

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield
    finally:
        over.set()
        spinner.join()


def _own_stream(path: Path) -> IO[bytes] | None:
    """Return stdout or stderr if the path leads to it. Replacing its file would lose the output."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(stream.fileno())):
                return stream.buffer
    return None


def _write(path: Path, content: IO[bytes], kind: Kind) -> None:
    if stream := _own_stream(path):
        with writing(path):
            shutil.copyfileobj(content, stream)
            stream.flush()
    else:
        write_file(path, content, kind)


def _hand_over(race: Race, output: Path | None, summary: Path | None) -> None:
    """Print the best run's stdout, and write its output file, or its stdout if it has none."""
    if race.best:
        stdout, own = race.best.files.stdout, race.best.files.output
        with results(), stdout.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        if output:
            with (own if own.is_file() and own.stat().st_size else stdout).open("rb") as file:
                _write(output, file, SOLUTION)
    if summary:
        _write(summary, io.BytesIO(f"{to_json(summary_of(race))}\n".encode()), SUMMARY)


def _exit_code(race: Race) -> int:
    if not (race.best and race.best.solved):
        return UNSOLVED
    code = race.best.run.code
    return code if code in race.portfolio.solvers[race.best.solver].success else 0


def command(
    model: ModelFile,
    solvers: SolversFile,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INSTANCE...", help="The instance's file or files, or - for stdin."),
    ] = None,
    cutoff: Annotated[
        float | None, cutoff_option("In place of the YAML file's.", "Planning")
    ] = None,
    cores: Cores = 1,
    policy: Annotated[
        PolicyName, option("Which plan to follow, as `corras evaluate` advises.", "Planning")
    ] = PolicyName.schedule,
    time_unit: Annotated[
        TimeUnit | None, option("The model's unit of time, where it doesn't know.", "Planning")
    ] = None,
    only: Only = None,
    exclude: Exclude = None,
    output: Annotated[
        Path | None,
        option("Keep the winner's output file.", "Output", "--output", "-o", metavar="FILE"),
    ] = None,
    summary: Annotated[
        Path | None, option("Write the result as JSON.", "Output", metavar="FILE")
    ] = None,
    stream: Annotated[
        bool, option("Read an instance per line, and answer each in JSON.", "Output", "--stream")
    ] = False,
    log: Annotated[
        Path | None, option("Record each solve, and keep hard instances.", "Output", metavar="DIR")
    ] = None,
    log_limit: Annotated[
        float | None,
        option(
            "Room for kept instances.", "Output", metavar="MIB", show_default=str(DEFAULT_LIMIT)
        ),
    ] = None,
    dry_run: Annotated[
        bool,
        option("Compute the features and show the plan, but run no solver.", "Output", "--dry-run"),
    ] = False,
    verbose: Annotated[
        bool, option("Tell each step on stderr.", "Output", "--verbose", "-v")
    ] = False,
    style: FormatOption = Format.table,
) -> None:
    """Solve one instance with the portfolio, as a drop-in solver.

    ```
    corras run model.pkl solvers.yaml a.cnf --cores 2
    corras run model.pkl solvers.yaml model.mzn data.dzn
    ls instances/*.cnf | corras run model.pkl solvers.yaml --stream
    ```
    """
    files = files or []
    if style != Format.table and not dry_run:
        raise InputError("--format is for --dry-run; otherwise the output is the solver's own.")
    if dry_run and (output or summary):
        raise InputError("--dry-run runs no solver, so leave out --output and --summary.")
    if stream and (files or dry_run or output or summary):
        raise InputError(
            "--stream reads instances from stdin, and answers on stdout. Leave out INSTANCE, "
            "--dry-run, --output and --summary."
        )
    if not (stream or files):
        raise InputError("There is nothing to solve. Give an INSTANCE, - for stdin, or --stream.")
    if (log and dry_run) or (log_limit is not None and not log):
        raise InputError("--log-limit needs --log, and --log has nothing to record in --dry-run.")
    selector, setup = Selector.load(model), read_portfolio(solvers)
    only, exclude = names(only, selector.solvers), names(exclude, selector.solvers)
    if summary and not _own_stream(summary):
        check_output(summary, [model, solvers, *files], SUMMARY)
    if output and not _own_stream(output):
        check_output(output, [model, solvers, *files, summary], SOLUTION)
    instance = sys.stdin.buffer if files == [STDIN] else files
    limit = DEFAULT_LIMIT if log_limit is None else log_limit
    records = SolveLog(log, limit, model, solvers) if log else None
    with Portfolio(
        selector, setup, policy=policy, only=only, exclude=exclude, time_unit=time_unit, log=records
    ) as portfolio:
        for message in portfolio.notes:
            _tell(message)
        if stream:
            with results():
                return _serve(portfolio, cutoff, cores, verbose)
        if dry_run:
            with progress("Computing the features"):
                decision = portfolio.plan(instance, cutoff, cores, _tell)
            return _show_plan(replace(decision, instance=name_of(tuple(files))), style)
        listener = Listener(_tell, _tell if verbose else _ignore, shares_stderr=True)
        racing = portfolio.racing(instance, cutoff, cores, listener, clock.since_launch())
        with ExitStack() as stack:
            with _late_spinner(wanted=not verbose):
                race = stack.enter_context(racing)
            _hand_over(race, output, summary)
    for message in closing_notes(race):
        _tell(message)
    raise typer.Exit(_exit_code(race))
