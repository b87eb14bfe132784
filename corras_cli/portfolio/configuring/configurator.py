"""Spend a budget in three parts: on the given solvers, on the search, and on whole rows."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from corras_cli.core.configuring.search import Request, Search
from corras_cli.core.configuring.space import Configuration
from corras_cli.errors import InputError, listed, quoted
from corras_cli.portfolio.collecting import findings
from corras_cli.portfolio.collecting.campaign import Campaign
from corras_cli.portfolio.collecting.collector import Collector, Tell, tell_of_broken
from corras_cli.portfolio.collecting.identity import key_of
from corras_cli.portfolio.collecting.jobs import OutOfTimeError
from corras_cli.portfolio.collecting.recorder import Recorder
from corras_cli.portfolio.collecting.results import Results
from corras_cli.portfolio.configuring.confirming import seek_confirmation, settle_disputes
from corras_cli.portfolio.configuring.held_out import searched_rows
from corras_cli.portfolio.configuring.laboratory import Laboratory
from corras_cli.portfolio.configuring.state import State
from corras_cli.scenario import Status

ROWS_FOR_SEARCH = 3
"""The given solvers get as many instances as leave this many times one solver's time for later."""
PROBING_SHARE = 0.05
AFTER_RACING, AFTER_ADMITTING = 0.8, 0.45
"""Races, and then admissions, end while this share of a row's time is left for a last member."""
ASSUMED_SHARE = 0.05
"""The pace starts as if so much of the budget had gone ideally, since all runs may be reused."""
CLOSING_SECONDS, CLOSING_SHARE = 3, 0.005
"""This much of the budget is kept for starting corras, fitting the model and writing it."""
RUNS_PER_WIDTH = 8
SAVING_SECONDS = 5
Progress = Callable[[int, int, str], None]
"""This is told the seconds that are spent, those of the budget, and what is going on."""


@dataclass(frozen=True)
class Task:
    budget: float
    keep: int
    timed: bool
    seed: int
    started: float
    """The command began at this moment of `time.monotonic`."""


@dataclass
class Configurator:
    campaign: Campaign
    """This has the given solvers."""
    recorder: Recorder
    state: State
    task: Task
    tell: Tell
    progress: Progress
    search: Search | None = None
    refused: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        state, budget = self.state, self.task.budget
        task = key_of(
            sorted(job.key for job in self.campaign.each_job()), self.task.timed, self.task.keep
        )
        if state.task != task or self.campaign.edited_files():
            state.task, state.seconds, state.solver_seconds, state.ended_within = task, 0, 0, 0
            state.exhausted = False
        # A search that had ended goes on under a larger budget.
        if 0 < state.ended_within < budget:
            state.ended_within, state.exhausted = 0, False
        self._start, self._earlier = self.task.started - state.seconds, state.solver_seconds
        self._end = self._start + budget - min(CLOSING_SECONDS + CLOSING_SHARE * budget, budget / 2)
        self._activity, self._next_save = "Measuring the defaults", 0.0

    def save_state(self) -> None:
        state = self.state
        state.seconds = time.monotonic() - self._start
        state.solver_seconds = self._earlier + self.recorder.solver_seconds
        if self.search:
            tried = (own for own in self.search.seen.results if own.changes)
            state.candidates = list(dict.fromkeys([*state.candidates, *tried]))
            state.finalists = list(dict.fromkeys([*state.finalists, *self.search.finalists]))
        state.write(self.recorder.journal)

    def _on_run(self) -> None:
        now = time.monotonic()
        self.progress(round(now - self._start), round(self.task.budget), self._activity)
        if now > self._next_save:
            self.save_state()
            self._next_save = now + max(SAVING_SECONDS, 500 * (time.monotonic() - now))

    def _measure_given(self) -> Results:
        campaign, given = self.campaign, len(self.campaign.portfolio.solvers)
        # Until a search has begun, a crash may have been for a cause that is mended by now.
        collector = Collector(campaign, self.recorder, retry_crashed=not self.state.seen)
        self.recorder.deadline = self._end
        share = min(given / (given + ROWS_FOR_SEARCH), 1 / 2)
        spent = sum(run.wall for job in campaign.each_job() if (run := campaign.record(job)))
        end = time.monotonic() + share * self.task.budget - spent / self.recorder.at_a_time
        if time.monotonic() < end or not campaign.rows(self.recorder.broken):
            for _ in collector.work(lambda: time.monotonic() > end):
                self._on_run()
        tell_of_broken(self.recorder, campaign, self.tell)
        if not (results := collector.results()):
            raise InputError(
                "The budget ended before one instance was measured. Give a larger --budget, or "
                "a shorter cutoff in the YAML file."
            )
        if all(attempt.status == Status.CRASH for _, attempt in results.each()):
            results.write(self.recorder.journal)
            raise InputError(
                f"No solver works with its defaults. {next(findings.crashes(results))}"
            )
        if not self.task.timed and "objective" not in results.further:
            raise InputError(
                "No run gave an objective. Give the solver an `objective` pattern or a longer "
                "cutoff, or leave out --measure."
            )
        return results

    def digests(self, instances: Sequence[str]) -> list[str]:
        return [self.campaign.manifest.entries[name].digest or name for name in instances]

    def _prepare(self, results: Results) -> Search:
        """Split the instances, leave out what the solvers refuse, and take in earlier runs."""
        state, recorder, names = self.state, self.recorder, results.scenario.instances
        if has_ended := state.ended_within >= self.task.budget:
            marks = np.isin(self.digests(names), state.seen)
        else:
            marks = searched_rows(results.scenario, self.digests(names), set(state.seen))
        searched = [names[row] for row in np.flatnonzero(marks)]
        state.seen = sorted({*state.seen, *self.digests(searched)})
        self.save_state()
        self._measured, self._spare = len(names), AFTER_RACING
        self.lab = lab = Laboratory(
            self.campaign, recorder, searched, self.task.timed, self._on_run
        )
        self._activity = "Trying the parameters"
        seconds = PROBING_SHARE * self.task.budget * recorder.at_a_time / len(lab.spaces)
        for solver in lab.spaces:
            if refused := list(dict.fromkeys(lab.leave_out_refused(solver, seconds))):
                self.refused[solver] = refused
                self.tell(f"Left out what {quoted(solver)} refuses: {listed(refused, 40)}.")
        spaces = lab.spaces
        lab.take_in(
            own
            for own in state.candidates
            if own.solver in spaces and spaces[own.solver].has(dict(own.changes))
        )
        earlier = state.team if has_ended else state.finalists
        finalists = [own for own in earlier if own.changes and own in lab.seen.results]
        rng = np.random.default_rng([self.task.seed, len(state.candidates)])
        width = 1 + (recorder.at_a_time - 1) // RUNS_PER_WIDTH
        return Search(spaces, lab.seen, self._run, self.task.keep, rng, width, finalists)

    def _pace(self) -> float:
        """Return the solver time that a second buys. Checks and waits make it less than ideal."""
        ideal, assumed = self.recorder.at_a_time, ASSUMED_SHARE * self.task.budget
        bought = self._earlier + self.recorder.solver_seconds + ideal * assumed
        return min(bought / (time.monotonic() - self._start + assumed), ideal)

    def _last_moment(self, search: Search, spare: float) -> float:
        """Return when the team's rows must be begun, with a share of a further row to spare."""
        team = search.team()
        needed = sum(search.seconds_to_complete(own, self.lab.lacking(own)) for own in team)
        needed += spare * self._measured * search.seen.seconds(team[0]).mean()
        return float(self._end - needed / self._pace())

    def _run(self, requests: Sequence[Request]) -> None:
        """Make a batch of the search's runs, unless the time is needed to finish the rows."""
        assert self.search
        self.recorder.deadline = self._last_moment(self.search, self._spare)
        gain = f", {self.search.gain():.2f} times better so far" * self.task.timed
        self._activity = f"Searching{gain}"
        self.lab.run(requests)
        if time.monotonic() >= self.recorder.deadline:
            raise OutOfTimeError

    def members(self) -> dict[str, Configuration]:
        """Name the team. A solver's configurations are numbered, around any names in use."""
        named: dict[str, Configuration] = {}
        for own in self.search.team() if self.search else ():
            free = (f"{own.solver}-{number}" for number in count(1))
            taken = {*named, *self.campaign.portfolio.solvers}
            named[next(n for n in free if n not in taken) if own.changes else own.solver] = own
        return named

    def collector(self, members: dict[str, Configuration]) -> Collector:
        """Return the collector of the given solvers together with these."""
        portfolio = self.campaign.portfolio
        found = {name: self.lab.solver(own) for name, own in members.items() if own.changes}
        portfolio = replace(portfolio, solvers={**portfolio.solvers, **found})
        return Collector(replace(self.campaign, portfolio=portfolio), self.recorder)

    def _search(self, search: Search) -> None:
        self._spare = AFTER_RACING
        try:
            while search.round():
                settle_disputes(self.lab, search.finalists)
            self.state.exhausted = True
        except OutOfTimeError:
            self._spare = AFTER_ADMITTING
            with suppress(OutOfTimeError):
                search.admit_winners()

    def _complete_rows(self) -> None:
        self._activity, self.recorder.deadline = "Measuring the portfolio", self._end
        members = self.members()
        for _ in self.collector(members).work(lambda: False):
            self._on_run()
        self.lab.take_in(own for own in members.values() if own.changes)

    def _confirm(self, search: Search) -> None:
        """Spend time that is left on the members' lone answers, but no more than all else took."""
        now, self._activity = time.monotonic(), "Confirming answers"
        self.recorder.deadline = min(self._end, now + (now - self._start))
        settle_disputes(self.lab, search.finalists)
        for member in (own for own in search.team() if own.changes):
            seek_confirmation(self.lab, member)

    def run(self) -> None:
        """The search goes on if the rows took less time than was kept, or if a member is out."""
        state, search = self.state, self._prepare(self._measure_given())
        self.search = search
        settle_disputes(self.lab, search.finalists)
        while state.ended_within < self.task.budget:
            made = self.recorder.made
            if not state.exhausted:
                self._search(search)
            team, is_over = search.team(), state.exhausted or self.recorder.made == made
            self._complete_rows()
            if is_over:
                self._confirm(search)
            if not self.lab.seen.refuted.isdisjoint(team):
                state.exhausted = False
                if self._last_moment(search, 0) < time.monotonic():
                    # There is no time to measure a substitute.
                    search.finalists = [own for own in team if own.changes]
            elif is_over:
                state.ended_within, state.team = self.task.budget, search.team()
        self._complete_rows()
