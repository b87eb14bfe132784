"""Judge a campaign's rows, and turn them into a scenario and its files."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.measure import Measure
from corras_cli.io.aslib.write import aslib_files
from corras_cli.io.files.atomic import writing
from corras_cli.io.files.text import read_text
from corras_cli.portfolio.attempts import Attempt
from corras_cli.portfolio.collecting.campaign import Row
from corras_cli.portfolio.collecting.feature_table import gather_features
from corras_cli.portfolio.collecting.hand_edits import write_keeping_edits
from corras_cli.portfolio.collecting.identity import identity
from corras_cli.portfolio.config import PortfolioConfig
from corras_cli.portfolio.journal import Journal
from corras_cli.portfolio.processes.limits import TIME_DIGITS
from corras_cli.scenario import Scenario, Status

FAILURES = "failures.log"
_ENTRY = re.compile(r"(?m)^(?=### .* after \S+ s$)")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True, eq=False)
class Results:
    scenario: Scenario
    attempts: dict[str, list[Attempt]]
    """Each instance has a list, with each solver's repetitions as they were judged."""
    further: dict[str, tuple[Array, Measure]]
    """These are the measures besides the scenario's own."""
    notes: Sequence[str]

    def each(self) -> Iterator[tuple[str, Attempt]]:
        return ((instance, one) for instance, own in self.attempts.items() for one in own)

    def _failures(self) -> Iterator[str]:
        for instance, attempt in sorted(self.each(), key=lambda pair: pair[1].solver):
            run = attempt.run
            failed = attempt.status in (Status.CRASH, Status.OTHER) and not attempt.reason
            if failed or run.checked is False:
                ending = run.ending if failed else "refused by the check"
                label = re.sub(r"[\r\n]", "?", f"{attempt.solver} on {instance}")
                title = f"{label}: {ending} after {run.wall:.3g} s"
                yield f"### {title}\n{_CONTROL.sub('?', run.output)}".strip()

    def write(self, journal: Journal) -> None:
        files = dict(aslib_files(self.scenario, self.further))
        if failures := _with_remarks(list(self._failures()), journal):
            files[FAILURES] = "\n\n".join(failures) + "\n"
        # A scenario may cease to have these files.
        for name in {FAILURES, "feature_costs.arff"} - files.keys():
            with writing(journal.scenario):
                (journal.scenario / name).unlink(missing_ok=True)
        for name, text in files.items():
            write_keeping_edits(journal, name, text)


def _with_remarks(entries: list[str], journal: Journal) -> list[str]:
    """Keep the log's opening remarks, and each of its entries that says more than a run printed."""
    path, due = journal.scenario / FAILURES, set(entries)
    remarks, *old = map(str.strip, _ENTRY.split(read_text(path) if path.exists() else ""))
    if kept := [entry for entry in old if entry not in due]:
        printed = {_CONTROL.sub("?", record.output).strip() for record in journal.history()}
        kept = [entry for entry in kept if entry.partition("\n")[2].strip() not in printed]
    titles = {entry.partition("\n")[0] for entry in kept}
    others = (entry for entry in entries if entry.partition("\n")[0] not in titles)
    return list(filter(None, [remarks, *kept, *others]))


def _in_one_direction(objectives: Array, maximized: Array) -> tuple[Array, Measure]:
    """Return the objectives as a measure. If the instances differ in direction, it is minimised."""
    has_objective = ~np.isnan(objectives).all(axis=(1, 2))
    maximize = bool(maximized[has_objective].all())
    signs = np.where(maximized == maximize, 1, -1)[:, None, None]
    # Adding zero turns -0 into 0.
    return signs * objectives + 0.0, Measure(None, maximize)


def assemble(name: str, portfolio: PortfolioConfig, rows: Sequence[Row], scored: bool) -> Results:
    """Judge the rows, unless they are `scored` by a number in which runs may well differ."""
    judge, solvers = portfolio.judge, tuple(sorted(portfolio.solvers))
    attempts = [row.attempts for row in rows]
    if not scored:
        attempts = judge.table(attempts)

    def table(value: Callable[[Attempt], float | None]) -> Array:
        cells = np.array([list(map(value, own)) for own in attempts], float)
        return cells.reshape(len(rows), len(solvers), -1)

    statuses = table(lambda attempt: attempt.status).astype(np.int8)
    objectives = table(lambda attempt: attempt.objective)
    objectives[np.isinf(objectives)] = np.nan
    time = Measure(portfolio.cutoff, unit="s")
    further = {"cpu_time": (table(lambda attempt: attempt.run.cpu).round(TIME_DIGITS), time)}
    measured, measure = table(lambda attempt: attempt.run.wall).round(TIME_DIGITS), time
    if scored:
        statuses[(statuses == Status.OK) & np.isnan(objectives)] = Status.OTHER
        further = {"runtime": (measured, time)}
        measured = np.where(statuses == Status.OK, objectives, np.nan)
        measure = Measure(None, bool(judge.goal))
    elif not np.isnan(objectives).all():
        maximized = np.array([bool(judge.maximizes(own)) for own in attempts])
        further["objective"] = _in_one_direction(objectives, maximized)
    notes: list[str] = []
    features, steps = gather_features(rows, portfolio.features, notes)
    limit = portfolio.feature_cutoff if portfolio.features else None
    instances = tuple(row.instance for row in rows)
    scenario = Scenario(
        name, instances, solvers, measured, statuses, features, measure, steps, feature_cutoff=limit
    )
    identities = {solver: identity(portfolio.solvers[solver]) for solver in solvers}
    by_instance = dict(zip(instances, attempts, strict=True))
    return Results(replace(scenario, identities=identities), by_instance, further, notes)
