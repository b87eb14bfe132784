"""Findings are what a user should know about the runs before trusting them."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

from corras_cli.core.runs import STARVED_SHARE, is_starved
from corras_cli.errors import counted, listed, quoted
from corras_cli.judging import DISCREDITED, UNDECIDED, Judge
from corras_cli.portfolio.attempts import Attempt, failure_sentence
from corras_cli.portfolio.collecting.results import FAILURES, Results
from corras_cli.portfolio.config import PortfolioConfig
from corras_cli.portfolio.solvers.answers import ERROR
from corras_cli.scenario import Status

ENDING_TITLES = {"other": "no answer", "not_applicable": "unsuited"}
_ENDINGS = [status for status in Status if status != Status.NOT_RUN]


def endings(results: Results) -> dict[str, dict[str, int]]:
    """Count how many of each solver's runs ended in each way."""
    counts = Counter((attempt.solver, attempt.status) for _, attempt in results.each())
    return {
        solver: {status.name.lower(): counts[solver, status] for status in _ENDINGS}
        for solver in results.scenario.solvers
    }


def rejections(results: Results) -> list[dict[str, Any]]:
    """List the answers that don't count, each with the reason."""
    return [
        {
            "instance": instance,
            "solver": attempt.solver,
            "answer": attempt.run.answer,
            "objective": attempt.run.objective,
            "wrong": attempt.status == Status.WRONG,
            "reason": attempt.reason,
        }
        for instance, attempt in results.each()
        if attempt.reason
    ]


def disagreements(results: Results) -> dict[str, dict[str, int]]:
    """Give each answering solver's exit code, for the instances where not all answers count."""
    return {
        instance: {a.solver: a.run.code for a in attempts if a.reason or a.status == Status.OK}
        for instance, attempts in results.attempts.items()
        if any(attempt.reason not in ("", DISCREDITED) for attempt in attempts)
    }


def starved(results: Results) -> list[tuple[str, Attempt]]:
    return [(name, own) for name, own in results.each() if is_starved(own.run.wall, own.run.cpu)]


def _wrong_solvers(results: Results, was_checked: bool) -> Iterator[str]:
    wrong: dict[str, list[str]] = {}
    alone = Counter[str]()
    for instance, attempts in results.attempts.items():
        for solver in {own.solver for own in attempts if own.status == Status.WRONG}:
            wrong.setdefault(solver, []).append(instance)
        solved = {own.solver for own in attempts if own.status == Status.OK}
        if len(solved) == 1:
            alone.update(solved)
    remedy = "" if was_checked else ", or add `check`: in `corras run` no majority corrects it"
    for solver, instances in sorted(wrong.items()):
        count = alone[solver]
        unconfirmed = f" No other solver confirms {count:,} of its other answers." if count else ""
        yield (
            f"{quoted(solver)} was wrong on {counted(len(instances), 'instance')}, such as "
            f"{quoted(instances[0])}.{unconfirmed} Mend or remove it{remedy}."
        )


def wrong_answers(results: Results) -> Iterator[str]:
    verdicts = {attempt.run.checked for _, attempt in results.each()} - {None}
    if verdicts == {False}:
        yield (
            f"The check refused every answer, so it may itself be at fault. {FAILURES} in the "
            "scenario has what it printed."
        )
    yield from _wrong_solvers(results, was_checked=bool(verdicts))
    undecided = [
        instance
        for instance, attempts in results.attempts.items()
        if any(attempt.reason == UNDECIDED for attempt in attempts)
    ]
    if undecided:
        yield (
            f"Solvers disagree on {counted(len(undecided), 'instance')}, such as "
            f"{quoted(undecided[0])}, and nothing decides, so none of those answers counts. Add "
            "`check`, or another solver."
        )


def crashes(results: Results) -> Iterator[str]:
    if crashed := [pair for pair in results.each() if pair[1].status == Status.CRASH]:
        instance, attempt = crashed[0]
        count = counted(len(crashed), "run")
        yield f"{count} failed. On {quoted(instance)}, {failure_sentence(attempt)}"


def _hopeless_solvers(results: Results, directory: Path) -> Iterator[str]:
    for solver, counts in endings(results).items():
        runs = sum(counts.values())
        if counts["crash"] == runs:
            own = [attempt for _, attempt in results.each() if attempt.solver == solver]
            ways = " or ".join(sorted({attempt.run.ending for attempt in own})[:4])
            answered = {a.run.code for a in own if a.run.code > 0 and a.run.answer != ERROR}
            declare = f" If that means success, give it `success: {sorted(answered)}`."
            yield (
                f"{quoted(solver)} failed on every instance, with {ways}: see "
                f"{directory / FAILURES}.{declare if answered else ''} After a repair, use "
                "--retry-crashed."
            )
        elif not counts["ok"] and counts["wrong"] < runs:
            how = ", ".join(
                f"{n:,} {ENDING_TITLES.get(way, way)}" for way, n in counts.items() if n
            )
            scored = any(a.solver == solver and a.objective is not None for _, a in results.each())
            hint = " It has solutions, which --measure objective would judge." * scored
            yield f"{quoted(solver)} never succeeded ({how}). Check its command and cutoff.{hint}"


def _unproved_differences(results: Results, judge: Judge) -> Iterator[str]:
    def differs(attempts: list[Attempt]) -> bool:
        values = {a.objective for a in attempts if a.objective is not None}
        return any(judge.differ(one, other) for one, other in combinations(values, 2))

    finished = ([a for a in own if a.status == Status.OK] for own in results.attempts.values())
    count = sum(differs(own) and not all(a.proves_optimum for a in own) for own in finished)
    if count and results.scenario.measure.timed:
        yield (
            f"On {counted(count, 'instance')}, runs count as solved with different objectives. "
            "Fit with --measure objective, or give `answer` a pattern that only an optimum matches."
        )


def _unchecked(results: Results) -> Iterator[str]:
    late = [name for name, a in results.each() if a.status == Status.OK and not a.run.checked]
    if late:
        yield (
            f"The check met its limit on {counted(len(late), 'answer')}, such as one for "
            f"{quoted(late[0])}. Those count unchecked."
        )


def _starvation(results: Results) -> Iterator[str]:
    if slow := starved(results):
        instance, attempt = min(slow, key=lambda pair: pair[1].run.cpu / pair[1].run.wall)
        yield (
            f"{counted(len(slow), 'run')} of {listed(sorted({a.solver for _, a in slow}))} had "
            f"under {STARVED_SHARE:.0%} of a CPU, such as {quoted(attempt.solver)} on "
            f"{quoted(instance)}: {attempt.run.cpu:.2f} s in {attempt.run.wall:.2f} s. Unless they "
            "wait by design, they were starved: measure them again with a core for each run."
        )


def warnings(
    results: Results, portfolio: PortfolioConfig, directory: Path, timed: bool = True
) -> Iterator[str]:
    """Yield every warning. Unless runs are `timed`, none need finish, and objectives may differ."""
    yield from results.notes
    yield from wrong_answers(results)
    if timed:
        yield from _hopeless_solvers(results, directory)
        yield from _unproved_differences(results, portfolio.judge)
    if portfolio.check:
        yield from _unchecked(results)
    yield from _starvation(results)
