"""Make the runs that a scenario lacks, a whole row at a time, and write the scenario."""

import math
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from corras_cli.errors import InputError, counted, listed, quoted, raise_all
from corras_cli.features.folders import common_extractor, kind_or_none
from corras_cli.features.kinds import AUTO, TEXT, newest
from corras_cli.parallel import Workers
from corras_cli.portfolio.collecting.campaign import Campaign
from corras_cli.portfolio.collecting.identity import key_of
from corras_cli.portfolio.collecting.jobs import FEATURES, Job
from corras_cli.portfolio.collecting.manifest import InstanceFiles, Manifest
from corras_cli.portfolio.collecting.migration import adopt_first_version, drop_misread_runs
from corras_cli.portfolio.collecting.recorder import Recorder, recording
from corras_cli.portfolio.collecting.results import Results, assemble
from corras_cli.portfolio.config import PortfolioConfig

SAVING_SHARE = 0.02
"""At most this share of the time goes to rewriting the scenario, for the case of `kill -9`."""
MOST_NAMED = 20
Tell = Callable[[str], None]


@dataclass(frozen=True)
class CollectRequest:
    source: Path
    """The instances were found in this directory or list."""
    files: InstanceFiles
    output: Path
    repetitions: int | None = None
    """None stands for as many as before."""
    budget: float = math.inf
    """No further instance is begun after this many seconds."""
    redo: Collection[str] = ()
    retry_crashed: bool = False
    scored: bool = False
    """The measure is the objective."""


@dataclass(frozen=True, eq=False)
class Collected:
    results: Results
    made: int
    reused: int
    unfinished: int
    """The scenario doesn't hold this many instances yet."""
    broken: dict[str, str]


def _with_extractor(portfolio: PortfolioConfig, manifest: Manifest, tell: Tell) -> PortfolioConfig:
    source = portfolio.features
    if not source or not source.kind:
        return portfolio
    if source.kind != AUTO:
        extractor = newest(source.kind)
    else:
        kinds = {name: kind_or_none(*paths) for name, paths in manifest.files.items()}
        try:
            extractor = common_extractor(kinds, "So they get those that suit any text.")
        except InputError as error:
            tell(f"Warning: {error}")
            extractor = newest(TEXT)
    return replace(portfolio, features=replace(source, extractor=extractor))


def begin_campaign(
    portfolio: PortfolioConfig, request: CollectRequest, recorder: Recorder, tell: Tell
) -> Campaign:
    """Add the instances to the scenario's manifest, and say which stored runs no longer hold."""
    before = Manifest.read(recorder.journal)
    rounds = {**before.rounds, **{name: before.rounds.get(name, 0) + 1 for name in request.redo}}
    repetitions = request.repetitions or before.repetitions
    manifest = before.adding(request.source, request.files)
    manifest = replace(manifest, rounds=rounds, repetitions=repetitions)
    portfolio = _with_extractor(portfolio, manifest, tell)
    campaign = Campaign(portfolio, manifest, recorder.records, request.scored)
    unknown = [name for name, entry in before.entries.items() if not entry.digest]
    adopt_first_version(campaign, recorder, unknown, tell)
    manifest.write(recorder.journal)
    drop_misread_runs(campaign, recorder, tell)
    if gone := sorted(before.entries.keys() - manifest.entries.keys()):
        tell(
            f"Left out {counted(len(gone), 'instance')} no longer found in {request.source}: "
            f"{listed(gone, 3)}. The journal keeps their runs."
        )
    for name, count in campaign.edited_files().items():
        tell(f"{quoted(name)} has changed, which puts {counted(count, 'run')} out of date.")
    return campaign


@dataclass
class Collector:
    campaign: Campaign
    recorder: Recorder
    retry_crashed: bool = False

    def __post_init__(self) -> None:
        campaign, retry = self.campaign, self.retry_crashed
        # The order is random, so that any start of it is a fair sample, and yet always the same.
        self._rows = [campaign.jobs[name] for name in sorted(campaign.jobs, key=key_of)]
        self.open = {job for job in campaign.each_job() if campaign.is_open(job, retry)}
        # A feature command that has never worked is tried again, as it may have been mended.
        source, self._probes = campaign.portfolio.features, list[Job]()
        if source and source.command:
            jobs = [row[0] for row in self._rows if row[0].paths]
            self._probes = [] if any(source.worked(campaign.record(job)) for job in jobs) else jobs
        self.open.update(self._probes)

    def _probe(self) -> Iterator[Job]:
        """Run the feature command until it works, so that a broken one shows before long work."""
        source, record = self.campaign.portfolio.features, self.campaign.record
        if not source or not self._probes:
            return
        for job in self._probes:
            yield from self.recorder.make([job])
            if source.worked(record(job)):
                return
        try:
            if first := record(self._probes[0]):
                source.cells(first)
        except InputError as error:
            raise InputError(
                f"No instance has features: {error} Mend it, and run this again."
            ) from None

    def _open_jobs(self, is_enough: Callable[[], bool]) -> Iterator[Job]:
        """Yield the open jobs a row at a time. Even the smallest budget buys one row."""
        for row in self._rows:
            if jobs := [job for job in row if job in self.open]:
                yield from jobs
                if is_enough():
                    return

    def work(self, is_enough: Callable[[], bool]) -> Iterator[Job]:
        """Yield each job as it is done. No further row is begun once there `is_enough`."""
        for jobs in (self._probe(), self.recorder.make(self._open_jobs(is_enough))):
            for job in jobs if self.open else ():
                self.open.remove(job)
                yield job

    def results(self, optional: Collection[str] = ()) -> Results | None:
        self.campaign.look_at_files()
        if not (rows := self.campaign.rows(self.recorder.broken, optional)):
            return None
        name = self.recorder.journal.scenario.resolve().name
        return assemble(name, self.campaign.portfolio, rows, self.campaign.scored)

    def save(self) -> Results | None:
        """Write the scenario. If there is no whole row, what the directory holds stays."""
        if results := self.results():
            results.write(self.recorder.journal)
        return results


def tell_of_broken(recorder: Recorder, campaign: Campaign, tell: Tell) -> None:
    problems = [problem for _, problem in sorted(recorder.broken.items())]
    if len(problems) == len(campaign.jobs):
        raise_all("The set of instances", problems)
    for problem in problems[:MOST_NAMED]:
        tell(f"Warning: left out a broken instance. {problem}")
    if len(problems) > MOST_NAMED:
        tell(f"Warning: left out {counted(len(problems), 'broken instance')} in all.")


def _work_and_save(collector: Collector, budget: float, workers: Workers) -> None:
    end, total, next_save = time.monotonic() + budget, len(collector.open), 0.0
    workers.report(0, total)
    for _ in collector.work(lambda: time.monotonic() > end):
        workers.report(total - len(collector.open), total)
        if collector.open and (start := time.monotonic()) >= next_save:
            collector.save()
            next_save = start + (time.monotonic() - start) / SAVING_SHARE


def collect(
    portfolio: PortfolioConfig, request: CollectRequest, workers: Workers, tell: Tell
) -> Collected:
    """Do the runs that the output doesn't hold yet. However it ends, whole rows are written."""
    portfolio.require_programs(portfolio.solvers)
    known = [*portfolio.solvers, FEATURES]
    if unknown := sorted(set(request.redo) - set(known)):
        raise InputError(f"There is no {listed(unknown)} to redo. Choose from {listed(known, 30)}.")
    with recording(request.output, portfolio.memory, workers) as recorder:
        campaign = begin_campaign(portfolio, request, recorder, tell)
        collector = Collector(campaign, recorder, request.retry_crashed)
        try:
            _work_and_save(collector, request.budget, workers)
        except (KeyboardInterrupt, InputError):
            with suppress(InputError):
                recorder.stop()
                if recorder.made and (saved := collector.save()):
                    count = counted(len(saved.scenario.instances), "instance")
                    tell(f"{request.output} holds {count} so far. The same command goes on.")
            raise
        results = collector.save()
    tell_of_broken(recorder, campaign, tell)
    if not collector.open and (edited := campaign.edited_files()):
        tell(f"Warning: {listed(edited)} changed while runs were made. Run this again.")
    if not results:
        raise InputError("No instance has all of its runs yet. Run this again.")
    reused = max(0, sum(1 for job in campaign.each_job() if campaign.record(job)) - recorder.made)
    unfinished = len(campaign.jobs) - len(results.scenario.instances) - len(recorder.broken)
    return Collected(results, recorder.made, reused, unfinished, recorder.broken)
