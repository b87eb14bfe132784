"""This is the report on a log: how its model is doing, and how to renew it."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from corras_cli.core.method import UNFAMILIAR_SHARE
from corras_cli.core.settings import Settings
from corras_cli.errors import InputError, counted, listed, option_name
from corras_cli.portfolio.collecting.manifest import Manifest
from corras_cli.portfolio.journal import Journal
from corras_cli.portfolio.logs import INSTANCES, LIST
from corras_cli.portfolio.logs.staleness import LogReport
from corras_cli.report.blocks import Document, Listing
from corras_cli.selection.fingerprints import name_hashes
from corras_cli.selection.selector import Selector

FEW_INSTANCES = 20
"""With fewer instances than this, only a gross change would show."""
UNKNOWN_SCENARIO = "<your-scenario>"
"""A shell refuses this word, so the command can't make a new scenario by mistake."""


def _typed_path(path: Path | str) -> str:
    """Return the shorter way to type the path from here."""
    relative = os.path.relpath(path)
    return shlex.quote(min(str(path), f"./{relative}" if relative[0] == "-" else relative, key=len))


def _scenario(model: Selector, places: list[Path]) -> str:
    """Find the scenario that has all of the model's training instances, at or below the places."""
    for folder in (own for place in places for own in (place, *sorted(place.glob("*/")))):
        with suppress(InputError, OSError):
            if (journal := Journal(folder)).manifest.exists():
                names = name_hashes(Manifest.read(journal).entries)
                if np.isin(model.seen.names, names).all():
                    return _typed_path(folder)
    return UNKNOWN_SCENARIO


def _fit_options(model: Selector) -> Iterator[str]:
    defaults = asdict(Settings())
    for name, value in asdict(model.settings).items():
        if value != defaults[name]:
            option = option_name(f"no_{name}" if value is False else name)
            yield option if isinstance(value, bool) else f"{option} {shlex.quote(str(value))}"
    if not model.measure.timed:
        yield "--measure objective"


def _commands(report: LogReport) -> list[str]:
    """Return the commands that renew the model, if it needs that."""
    if not (report.stale or report.latest.changed):
        return []
    files = Path(report.latest.model_file), Path(report.latest.solvers_file)
    scenario, options = UNKNOWN_SCENARIO, []
    with suppress(InputError):
        selector = Selector.load(files[0])
        scenario = _scenario(selector, [*(path.parent for path in files), Path.cwd()])
        options = list(_fit_options(selector))
    (model, solvers), listing = map(_typed_path, files), report.directory / LIST
    folder = report.directory / INSTANCES
    if listing.is_file() and b"\t" in listing.read_bytes():
        kept, fresh = f"--list {_typed_path(listing)}", "--list fresh.txt"
    else:
        kept = _typed_path(folder) if any(folder.glob("*")) else "<recent-instances>"
        fresh = "fresh/"
    new = "new.pkl" if model != "new.pkl" else "newer.pkl"
    measure = [option for option in options if option.startswith("--measure")]
    return [
        f"corras collect {solvers} {kept} -o {scenario}",
        " ".join([f"corras fit {scenario} -o {new}", *options]),
        f"corras collect {solvers} {fresh} -o fresh-runs/",
        " ".join([f"corras compare fresh-runs/ --base {model} --new {new}", *measure]),
    ]


def log_json(report: LogReport) -> dict[str, Any]:
    tally = report.latest
    return {
        "solves": tally.solves,
        "solved": tally.solved,
        "expected_solved": round(tally.expected_solved, 1),
        "unfamiliar": tally.unfamiliar,
        "stale": report.stale,
        "earlier_solves": report.earlier_solves,
        "changed_solvers": list(tally.changed),
        "commands": _commands(report),
    }


def _remarks(report: LogReport) -> Iterator[str]:
    tally = report.distinct
    if changed := report.latest.changed:
        yield f"The program or settings of {listed(changed)} changed since the model's runs."
    if repeats := report.latest.solves - tally.solves:
        yield f"Left out {counted(repeats, 'solve')} of instances that had come up before."
    if blind := tally.solves - tally.with_features:
        yield f"Familiarity is unknown for {counted(blind, 'instance')} without features."
    if tally.not_kept:
        yield f"There was no room to keep {counted(tally.not_kept, 'instance')}; see --log-limit."
    if report.earlier_solves:
        yield f"Left out {counted(report.earlier_solves, 'solve')} of other models."
    if report.damaged_lines:
        yield f"Left out {counted(report.damaged_lines, 'damaged line')}."


def _verdict(report: LogReport) -> str:
    tally, model = report.distinct, _typed_path(report.latest.model_file)
    causes = {"unsolved": tally.too_unsolved, "unfamiliar": tally.too_unfamiliar}
    if words := " and ".join(word for word, holds in causes.items() if holds):
        return f"{model} is stale: more instances were {words} than chance explains."
    if tally.solves < FEW_INSTANCES:
        return f"There are too few instances yet to tell whether {model} is stale."
    return f"{model} is not stale: chance explains these counts."


def log_document(report: LogReport) -> Document:
    tally = report.distinct
    if not tally.solves:
        return ["The log holds no solves yet.", *_remarks(report)]
    rows = [
        ("unsolved", tally.solves - tally.solved, tally.solves - tally.expected_solved),
        ("unfamiliar", tally.unfamiliar, UNFAMILIAR_SHARE * tally.with_features),
    ]
    header = (f"of {counted(tally.solves, 'instance')}", "found", "expected")
    table = Listing("", header, rows, {"expected": "{:,.1f}".format})
    advice = []
    if commands := _commands(report):
        advice = [
            "To renew it, add the kept instances to its scenario, and fit again. Then",
            "compare the two models on fresh instances that neither has seen:",
            *(f"  {command}" for command in commands),
        ]
        if UNKNOWN_SCENARIO in commands[0]:
            advice.append(
                f"For {UNKNOWN_SCENARIO}, put the directory that the model was fitted on."
            )
    return [_verdict(report), table, *_remarks(report), *advice]
