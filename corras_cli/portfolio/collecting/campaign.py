"""A campaign sets the runs that a scenario needs against those that its journal holds."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from corras_cli.portfolio.attempts import Attempt
from corras_cli.portfolio.collecting.identity import inputs_now
from corras_cli.portfolio.collecting.jobs import FEATURES, Job, Tool
from corras_cli.portfolio.collecting.keys import job_maker
from corras_cli.portfolio.collecting.manifest import Manifest
from corras_cli.portfolio.config import PortfolioConfig
from corras_cli.portfolio.feature_source import FeatureSource
from corras_cli.portfolio.journal import Record
from corras_cli.portfolio.solvers.solver import NOT_MADE, Run, Solver
from corras_cli.portfolio.solvers.trial import FIRST_SEED
from corras_cli.scenario import Status


@dataclass(frozen=True)
class Row:
    """A row has an instance's run for its features, and each solver's repetitions, unjudged."""

    instance: str
    features: Record | None
    attempts: list[Attempt]


@dataclass
class Campaign:
    portfolio: PortfolioConfig
    manifest: Manifest
    records: dict[str, Record]
    scored: bool = False
    """The measure is a number that each run prints."""
    jobs: dict[str, list[Job]] = field(init=False)
    """Each instance has a list of jobs, which begins with the one for its features."""

    def __post_init__(self) -> None:
        portfolio = self.portfolio
        self.tools = [
            Tool(name, solver, portfolio.cutoff, portfolio.check, portfolio.verify)
            for name, solver in sorted(portfolio.solvers.items())
        ]
        if portfolio.features:
            self.tools.insert(0, Tool(FEATURES, portfolio.features, portfolio.feature_cutoff))
        self.jobs = {name: [] for name in self.manifest.entries}
        for tool in self.tools:
            job = job_maker(tool, portfolio.memory, self.manifest, self.scored)
            runs = 1 if isinstance(tool.program, FeatureSource) else self.manifest.repetitions
            for name, row in self.jobs.items():
                row += (job(name, seed) for seed in range(FIRST_SEED, FIRST_SEED + runs))
        self.look_at_files()

    def each_job(self) -> Iterator[Job]:
        return (job for row in self.jobs.values() for job in row)

    def look_at_files(self) -> None:
        """Note what the files that the commands read hold now."""
        seen: dict[Tool, list[Mapping[str, str]]] = {tool: [] for tool in self.tools}
        for job in self.each_job():
            if job.key in self.records:
                seen[job.tool].append(self.records[job.key].files)
        self._inputs = inputs_now(self.portfolio.directory, seen.values())

    def _edited(self, record: Record) -> list[str]:
        return [name for name, then in record.files.items() if self._inputs.get(name, then) != then]

    def record(self, job: Job, stopped: bool = False) -> Record | None:
        """Return the job's whole run, or its `stopped` one, if that was made and still holds."""
        record, tool = self.records.get(job.stopped_key if stopped else job.key), job.tool
        if record is None or self._edited(record):
            return None
        if record.check == tool.check_key or not tool.gave_result(record):
            return record
        # The output is gone, so a new check needs a new run.
        return None if tool.check else replace(record, checked=None)

    def is_open(self, job: Job, retry_crashed: bool) -> bool:
        if not job.paths:
            return False
        record, program = self.record(job), job.tool.program
        if record is None or not retry_crashed:
            return record is None
        if isinstance(program, FeatureSource):
            return not record.stopped and not program.worked(record)
        return program.status(record) == Status.CRASH

    def edited_files(self) -> Counter[str]:
        """Count the runs that the edit of each file has put out of date."""
        records = filter(None, (self.records.get(job.key) for job in self.each_job()))
        return Counter(name for record in records for name in self._edited(record))

    def _row(self, instance: str, optional: Collection[str]) -> Row | None:
        features, attempts = None, []
        for job in self.jobs[instance]:
            record, name, program = self.record(job), job.tool.name, job.tool.program
            # A file that is gone keeps its solvers' runs, even without features.
            if isinstance(program, FeatureSource) and (record or not job.paths):
                features = record
            elif isinstance(program, Solver) and (record or name in optional):
                attempts.append(Attempt.of(name, program, record or Run.not_made(NOT_MADE)))
            else:
                return None
        return Row(instance, features, attempts)

    def rows(self, broken: Collection[str], optional: Collection[str] = ()) -> list[Row]:
        """Return the whole rows, since a solver would be misjudged by only some of its runs.

        The `optional` solvers may lack runs all the same.
        """
        rows = (self._row(instance, optional) for instance in self.jobs if instance not in broken)
        return list(filter(None, rows))
