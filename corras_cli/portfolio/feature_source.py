"""Get one instance's features from a built-in extractor or from a user's command."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from corras_cli.errors import InputError, quoted
from corras_cli.features.base import Values
from corras_cli.features.extraction import as_csv, extract, extractor_command
from corras_cli.features.parsers.programs import copies_in
from corras_cli.io.files.limits import MIB
from corras_cli.portfolio.processes.limits import SUSPENDED_SECONDS, Limit
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers.commands import Command
from corras_cli.portfolio.solvers.instances import Instance
from corras_cli.portfolio.solvers.scratch import Files, tail
from corras_cli.portfolio.solvers.solver import Run
from corras_cli.portfolio.solvers.trial import FIRST_SEED, time_placeholders
from corras_cli.scenario import Extractor

SMALL_BYTES, SMALL_PACKED_BYTES = 2 * MIB, MIB // 4
"""A file up to this size is read in this process, since starting another would take longer."""
_BAD_INPUT = 2
"""A built-in extractor refuses a file with this exit code."""


@dataclass(frozen=True)
class FeatureSource:
    kind: str | None = None
    """This is the kind that the YAML file names, unless it gives a command."""
    command: Command | None = None
    success: tuple[int, ...] = (0,)
    timeout: float | None = None
    extractor: Extractor | None = None
    """This is the extractor that was chosen for the kind."""

    def _in_process(self, compute: Callable[[], Values]) -> Run:
        start, cpu = time.perf_counter(), time.thread_time()
        try:
            code, output = 0, as_csv(compute())
        except InputError as error:
            code, output = _BAD_INPUT, str(error)
        wall, cpu = time.perf_counter() - start, time.thread_time() - cpu
        return Run(code, wall, cpu, suspended=wall - cpu > SUSPENDED_SECONDS, output=output)

    def quick_way(self, instance: Instance) -> Callable[[], Values] | None:
        """Return a function that computes a small instance's built-in features in this process."""
        if not self.extractor:
            return None
        small = SMALL_PACKED_BYTES if instance.compression else SMALL_BYTES
        if not instance.path.is_file() or sum(p.stat().st_size for p in instance.paths) <= small:
            return copies_in(instance.scratch)(partial(extract, instance.paths, self.extractor))
        return None

    def run(self, runner: Runner, instance: Instance, limit: Limit) -> Run:
        """Compute the features. The run's output is their table, or a failure's last words."""
        if compute := self.quick_way(instance):
            return self._in_process(compute)
        command = self.command
        if self.extractor:
            # If it is stopped, its temporary files go with the run's.
            words = *extractor_command(self.extractor), "{instance}"
            command = Command(words, Path.cwd(), {"TMPDIR": str(instance.scratch)})
        assert command
        files, told = Files.within(instance.scratch), time_placeholders(limit.seconds)
        launch = command.launch({"instance": instance.paths, "seed": FIRST_SEED, **told})
        finished = files.capture(runner, launch, limit)
        if finished.code not in self.success:
            return Run(**vars(finished), output=files.last_words())
        output = tail(files.stdout, MIB).decode("utf-8-sig", "replace")
        return Run(**vars(finished), output=output)

    def cells(self, run: Run) -> dict[str, str]:
        """Return the features that a run gave, or raise an error that says why there are none."""
        last = run.output.strip().rpartition("\n")[2]
        if self.extractor and run.code == _BAD_INPUT:
            raise InputError(last)
        if run.stopped or run.code not in self.success:
            subject = "extractor" if self.extractor else "feature command"
            cause = f"a {run.stopped}" if run.stopped else run.ending
            said = f": {quoted(last)}" if last else ""
            raise InputError(f"the {subject} ended with {cause}{said}.")
        if self.extractor:
            # Its output is plain, and reading it as any table would take as long as extracting.
            return dict(zip(*(line.split(",") for line in run.output.splitlines()), strict=True))
        # Imported here, so that `corras run` doesn't wait for the readers of tables.
        from corras_cli.io.datasets.queries import extracted_table

        table = extracted_table(run.output)
        return {name: own[0] for name, own in zip(table.header, table.columns, strict=True)}

    def worked(self, run: Run | None) -> bool:
        try:
            return run is not None and bool(self.cells(run))
        except InputError:
            return False
