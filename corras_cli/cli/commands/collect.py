"""`corras collect`."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from corras_cli.cli.instances import OptionalInstances, found_instances
from corras_cli.cli.options import (
    ListFile,
    Pattern,
    RunJobs,
    Scheduler,
    SolversFile,
    names,
    option,
)
from corras_cli.cli.terminal import Format, FormatOption, note, progress, show
from corras_cli.core.measure import SECONDS
from corras_cli.errors import counted
from corras_cli.inspection.survey import summary
from corras_cli.parallel import Workers
from corras_cli.portfolio.collecting import findings
from corras_cli.portfolio.collecting.collector import Collected, CollectRequest, collect
from corras_cli.portfolio.collecting.results import FAILURES
from corras_cli.portfolio.config import PortfolioConfig, read_portfolio
from corras_cli.report.blocks import Cell, Listing
from corras_cli.report.fits import data_sentence
from corras_cli.report.inspections import portfolio_table

MOST_REPETITIONS = 1000
MOST_SHOWN = 20


def _endings_table(endings: dict[str, dict[str, int]]) -> Listing:
    ways = next(iter(endings.values()))
    seen = [way for way in ways if way == "ok" or any(own[way] for own in endings.values())]
    rows: list[list[Cell]] = [
        [solver, *(own[way] for way in seen)] for solver, own in endings.items()
    ]
    titles = (findings.ENDING_TITLES.get(way, way) for way in seen)
    return Listing("How the runs ended", ["solver", *titles], rows)


def _rejections(rejected: list[dict[str, Any]]) -> Iterator[Listing | str]:
    def answer(row: dict[str, Any]) -> str:
        value = "" if row["objective"] is None else f" {row['objective']:.12g}"
        return f"{row['answer'] or 'solved'}{value}"

    # Repetitions mostly say the same.
    rows = list(
        dict.fromkeys((r["instance"], r["solver"], answer(r), r["reason"]) for r in rejected)
    )
    header = "instance", "solver", "answer", "why"
    yield Listing("Answers that don't count", header, rows[:MOST_SHOWN])
    if len(rows) > MOST_SHOWN:
        yield f"--format json lists all {len(rejected):,}."


def _closing(report: dict[str, Any], output: Path, has_features: bool) -> Iterator[str]:
    if report["failures"]:
        yield f"The end of what each failed run printed is in {report['failures']}."
    if report["unfinished"]:
        waiting = counted(report["unfinished"], "instance")
        yield f"The scenario still lacks {waiting}. To go on, collect their directory again."
    made = counted(report["made"], "run") + " for solvers and features" * has_features
    yield f"Made {made}, and reused {report['reused']:,}. Next:"
    yield f"  corras evaluate {shlex.quote(str(output))}"


def _show(collected: Collected, portfolio: PortfolioConfig, output: Path, style: Format) -> None:
    results, inspection = collected.results, summary(collected.results.scenario)
    report = {k: inspection[k] for k in ("instances", "solvers", "features", "runs", "portfolio")}
    report |= {
        "made": collected.made,
        "reused": collected.reused,
        "unfinished": collected.unfinished,
        "broken": collected.broken,
        "endings": findings.endings(results),
        "failures": str(output / FAILURES) if (output / FAILURES).exists() else None,
        "disagreements": findings.disagreements(results),
        "rejected": findings.rejections(results),
        "starved": len(findings.starved(results)),
    }
    table = portfolio_table(inspection)
    document: list[Listing | str] = [
        f"Measured {data_sentence(results.scenario)}.",
        table,
        _endings_table(report["endings"]),
        *(_rejections(report["rejected"]) if report["rejected"] else ()),
        *_closing(report, output, bool(portfolio.features)),
    ]
    for message in findings.warnings(results, portfolio, output):
        note(f"Warning: {message}")
    show(style, report, document, table)


def command(
    solvers: SolversFile,
    instances: OptionalInstances = None,
    output: Annotated[
        Path,
        option(
            "The ASlib directory to write, or to add to.", "Output", "--output", "-o", metavar="DIR"
        ),
    ] = Path("scenario"),
    style: FormatOption = Format.table,
    pattern: Pattern = "*",
    list_file: ListFile = None,
    repetitions: Annotated[
        int | None,
        option(
            "Runs of each solver on each instance, with the seeds 1 to N.",
            "Work",
            min=1,
            max=MOST_REPETITIONS,
            metavar="N",
            show_default="1, or as before",
        ),
    ] = None,
    budget: Annotated[
        float | None,
        option("Begin no further instance after this long.", "Work", min=0, metavar="HOURS"),
    ] = None,
    redo: Annotated[
        list[str] | None,
        option("Measure these solvers, or `features`, afresh.", "Work", metavar="A,B"),
    ] = None,
    retry_crashed: Annotated[
        bool, option("Repeat the runs that crashed.", "Work", "--retry-crashed")
    ] = False,
    memory: Annotated[
        int | None,
        option("Each run's memory limit, in place of the file's.", "Work", min=1, metavar="MIB"),
    ] = None,
    jobs: RunJobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure every solver on every instance. Run again, it does only what is missing.

    ```
    corras collect solvers.yaml instances/ -o scenario/
    ```
    """
    portfolio = read_portfolio(solvers)
    if memory:
        portfolio = replace(portfolio, memory=float(memory))
    source, files = found_instances(
        instances, list_file, pattern, output, portfolio.solvers.values()
    )
    seconds = math.inf if budget is None else budget * SECONDS["h"]
    again = names(redo, list(portfolio.solvers))
    request = CollectRequest(source, files, output, repetitions, seconds, again, retry_crashed)
    with progress("Running") as advance:
        collected = collect(portfolio, request, Workers(jobs, scheduler, advance), note)
    _show(collected, portfolio, output, style)
