"""A result is what a finished race hands to its caller."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corras_cli.errors import quoted
from corras_cli.portfolio.attempts import failure_sentence
from corras_cli.portfolio.processes.limits import TIME_DIGITS
from corras_cli.portfolio.racing.race import Race
from corras_cli.scenario import Status

SOLVED = "solved"
"""This is the answer of a solver that reports its success only by its exit code."""


def summary_of(race: Race) -> dict[str, Any]:
    """Return what `--summary` writes."""
    best, answer = race.best, None
    if best and best.solved:
        answer = best.run.answer or (SOLVED if best.objective is None else None)
    return {
        "solver": best and best.solver,
        "answer": answer,
        "objective": best and best.objective,
        "seconds": round(race.seconds, TIME_DIGITS),
        "checked": bool(best and (best.run.verified or best.run.checked)),
    }


def closing_notes(race: Race) -> Iterator[str]:
    """Say why there is no answer, or why the answer is in doubt."""
    best, scoreboard = race.best, race.scoreboard
    if not best:
        yield from map(failure_sentence, scoreboard.failures)
        statuses = {attempt.status for attempt in scoreboard.failures}
        if race.all_failed and statuses == {Status.NOT_APPLICABLE} and not scoreboard.results:
            yield f"none of the solvers can take {race.instance.shown}."
        elif race.all_failed:
            yield f"every solver failed on {race.instance.shown}."
        else:
            yield f"no solver solved {race.instance.shown} within the cutoff."
        if not scoreboard.tried and not scoreboard.dropped:
            yield "the time was up before any had started. Raise --cutoff."
        return
    solver, run = best.solver, best.run
    if not (run.checked or run.verified) and solver in race.planner.selector.wrong_share:
        yield f"this is from {quoted(solver)}, which has been wrong before. Add `check`."
    if best is scoreboard.partial:
        yield f"no solver answered every query. This is from {solver}, with {run.answered}."
    elif not best.solved:
        objective = f"{best.objective:.12g}, from {solver}"
        yield f"nothing was proved within the cutoff. The best objective is {objective}."


def _text(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


@dataclass(frozen=True)
class Result:
    """This is the outcome of one solve."""

    solver: str | None
    """This solver's output is given. Without an answer, it is the one that got furthest."""
    answer: str | None
    """It is None for an instance that wasn't solved."""
    objective: float | None
    seconds: float
    checked: bool
    """This says whether the solution was checked and found right."""
    stdout: str
    output: str
    """This is what the solver wrote to its file `{output}`."""
    notes: tuple[str, ...]
    """These are the warnings that `corras run` would print."""

    @classmethod
    def of(cls, race: Race) -> "Result":
        best, notes = race.best, tuple(closing_notes(race))
        stdout, output = map(_text, (best.files.stdout, best.files.output)) if best else ("", "")
        return cls(**summary_of(race), stdout=stdout, output=output, notes=notes)
