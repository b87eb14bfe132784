"""A portfolio solves instances for a program, and for `corras run`."""

import math
import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import IOBase
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, SupportsFloat, TypeAlias, cast

from corras_cli.errors import InputError, SettingError, counted, listed, require_count
from corras_cli.features.sources import as_source, files_of
from corras_cli.io.files.text import reading
from corras_cli.parallel import cores as machine_cores
from corras_cli.portfolio.config import PortfolioConfig, read_portfolio
from corras_cli.portfolio.logs.recording import DEFAULT_LIMIT, SolveLog
from corras_cli.portfolio.processes.keepers import Keepers
from corras_cli.portfolio.processes.limits import LEAST_CUTOFF, MOST_SECONDS
from corras_cli.portfolio.processes.runner import AbandonedError, Runner
from corras_cli.portfolio.racing.feature_reader import FeatureReader, InstanceFeatures
from corras_cli.portfolio.racing.matching import (
    changed_solvers,
    unit_seconds,
    usable_solvers,
    with_goal,
)
from corras_cli.portfolio.racing.planner import Planner, QualityPlanner
from corras_cli.portfolio.racing.race import Listener, Race
from corras_cli.portfolio.racing.result import Result
from corras_cli.portfolio.solvers.instances import BrokenInstanceError, Instance
from corras_cli.selection.decision import Decision
from corras_cli.selection.instance_files import require_files
from corras_cli.selection.policies import following
from corras_cli.selection.selector import Selector

if TYPE_CHECKING:
    from highspy import Highs

AnyPath: TypeAlias = str | os.PathLike[str]
AnyInstance: TypeAlias = "AnyPath | Sequence[AnyPath] | bytes | IO[bytes] | Highs"


@dataclass(frozen=True)
class Choice:
    """This is the solver that the model expects to do best on an instance."""

    solver: str
    settings: Mapping[str, Any]
    """These are the values that the YAML file gives to the solver's parameters."""
    familiar: bool
    """This says whether the instance is like any that the model was trained on."""


def _instance(given: AnyInstance, scratch: Path) -> Instance:
    """Return the instance as files. A pipe is copied, since only one solver could read it."""
    if isinstance(given, IOBase):
        return Instance.spooled(cast(IO[bytes], given), "the input", scratch)
    source = as_source(given)
    require_files(source)
    for path in files_of(source):
        is_descriptor = os.fspath(path).startswith(("/dev/fd/", "/dev/stdin", "/proc/"))
        if is_descriptor or not (path.is_file() or path.is_dir()):
            if path != source:
                raise InputError(f"{path} is a pipe, and one of several files. Save it first.")
            with reading(path), path.open("rb") as pipe:
                return Instance.spooled(pipe, str(path), scratch)
    return Instance.of(source, scratch)


class Portfolio:
    """A portfolio is a model with its solvers' commands. Any number of threads may share one."""

    def __init__(
        self,
        selector: Selector,
        setup: PortfolioConfig,
        *,
        policy: str = "schedule",
        only: Collection[str] = (),
        exclude: Collection[str] = (),
        time_unit: str | None = None,
        log: SolveLog | None = None,
    ) -> None:
        self._keepers, self._runners = Keepers(), set[Runner]()
        self.notes: list[str] = []
        """These are the warnings that concern every solve."""
        self._policy, self._time_unit, self._most_cores = policy, time_unit, machine_cores()
        self._selector, self._setup = following(selector, policy), with_goal(setup, selector)
        self._solvers = usable_solvers(selector, setup, only, exclude, self.notes.append)
        self._changed = changed_solvers(selector, setup, self._solvers)
        if self._changed:
            self.notes.append(
                f"the program or settings of {listed(self._changed)} changed since the model's "
                "runs were measured. Renew it with `corras collect` and `corras fit`."
            )
        self.log = log
        self._reader = FeatureReader.of(self._selector, setup)
        self._planners: dict[tuple[float, int], Planner] = {}

    @classmethod
    def load(
        cls,
        model: AnyPath,
        solvers: AnyPath,
        *,
        policy: str = "schedule",
        only: Collection[str] = (),
        exclude: Collection[str] = (),
        time_unit: str | None = None,
        log: AnyPath | None = None,
        log_limit: float = DEFAULT_LIMIT,
    ) -> Self:
        """Read a model and its YAML file. The options are those of `corras run`."""
        selector, setup = Selector.load(Path(model)), read_portfolio(Path(solvers))
        own = None if log is None else SolveLog(Path(log), log_limit, Path(model), Path(solvers))
        return cls(
            selector, setup, policy=policy, only=only, exclude=exclude, time_unit=time_unit, log=own
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End the helper processes, and any solve that another thread has under way."""
        self._keepers.close()
        for runner in self._runners.copy() if self._keepers.owner == os.getpid() else ():
            runner.close()

    def _planner(self, cutoff: float | None, cores: int) -> tuple[float, Planner]:
        """Return the cutoff in force and the planner for these limits, or say what is wrong."""
        cutoff = self._setup.cutoff if cutoff is None else cutoff
        if not (isinstance(cutoff, SupportsFloat) and LEAST_CUTOFF <= cutoff <= MOST_SECONDS):
            limits = f"from {LEAST_CUTOFF} to {MOST_SECONDS:g}"
            raise SettingError("cutoff", f"must be a number of seconds {limits}, not {cutoff!r}.")
        require_count("cores", cores)
        measure = self._selector.measure
        unit = unit_seconds(measure, self._time_unit, [self._setup.cutoff, cutoff])
        if (unit, cores) not in self._planners:
            # Only here, since `choose` needs no programs.
            self._setup.require_programs(self._solvers, features=False)
            kind = Planner if measure.timed else QualityPlanner
            selector = following(self._selector, self._policy, cores)
            self._planners[unit, cores] = kind(selector, unit, cores, self._solvers)
        return float(cutoff), self._planners[unit, cores]

    def check_limits(self, cutoff: float | None, cores: int) -> tuple[float, Planner]:
        """Return the cutoff and the planner for a solve, which needs its cores on this machine."""
        cutoff, planner = self._planner(cutoff, cores)
        if cores > self._most_cores:
            allowed = counted(self._most_cores, "core")
            raise SettingError("cores", f"{cores} is too many: this machine allows {allowed}.")
        return cutoff, planner

    @contextmanager
    def _opened(self, given: AnyInstance) -> Iterator[tuple[Runner, Instance]]:
        """Yield a runner and the instance. No process or temporary file outlives the block."""
        if self._keepers.owner != os.getpid():
            # A forked process must not talk to its parent's keepers.
            self._keepers, self._runners = Keepers(), set()
        runner = Runner(self._setup.memory, self._keepers)
        self._runners.add(runner)
        try:
            if not self._keepers.close.alive:
                raise AbandonedError
            with runner.scratch() as scratch, runner:
                instance = _instance(given, scratch)
                if self._reader:
                    self._reader.require_kind(instance)
                yield runner, instance
        except BrokenInstanceError as error:
            # The user knows nothing of the temporary file that holds bytes or a pipe.
            raise type(error)(str(error).replace(str(instance.path), instance.shown)) from None
        except AbandonedError:
            raise InputError("The portfolio has been closed. Load it again.") from None
        finally:
            self._runners.discard(runner)

    @contextmanager
    def racing(
        self,
        given: AnyInstance,
        cutoff: float | None,
        cores: int,
        listener: Listener,
        spent: float = 0,
    ) -> Iterator[Race]:
        """Run a race to its end, and keep its files for the block. `spent` counts as its time."""
        cutoff, planner = self.check_limits(cutoff, cores)
        with self._opened(given) as (runner, instance):
            # The clock starts here, since waiting for a pipe's writer is no part of the solve.
            instance.deadline = time.perf_counter() - spent + cutoff
            setup = replace(self._setup, cutoff=cutoff)
            race = Race(runner, setup, planner, self._reader, instance, listener)
            race.run()
            try:
                yield race
            finally:
                # The caller has its answer by now.
                if self.log:
                    self.log.add(race, self._changed)

    def solve(self, instance: AnyInstance, cutoff: float | None = None, cores: int = 1) -> Result:
        """Solve a path, a list of paths, a file's bytes or a `highspy.Highs`.

        The cutoff is in seconds, and is the YAML file's unless it is given.
        """
        notes: list[str] = []
        with self.racing(instance, cutoff, cores, Listener(notes.append)) as race:
            result = Result.of(race)
        return replace(result, notes=(*notes, *result.notes))

    def _features(self, given: AnyInstance) -> InstanceFeatures:
        with self._opened(given) as (runner, instance):
            instance.read(runner)
            if not self._reader:
                return InstanceFeatures()
            return self._reader.read(runner, instance, self._setup.cutoff, math.inf)

    def plan(
        self,
        instance: AnyInstance,
        cutoff: float | None = None,
        cores: int = 1,
        warn: Callable[[str], None] = lambda message: None,
    ) -> Decision:
        """Return the slices, in seconds, that `solve` would run if no solver succeeded."""
        cutoff, planner = self._planner(cutoff, cores)
        features = self._features(instance)
        decision = planner.from_start(features, cutoff)
        for message in features.notes(decision):
            warn(message)
        return decision

    def choose(self, instance: AnyInstance) -> Choice:
        """Return the best solver for the instance, with its settings, and run no solver."""
        if self._reader and self._reader.source.command:
            values = self._features(instance).values
        else:
            values = self._selector.matrix([as_source(instance)]) if self._reader else None
        request = self._selector.request(self._solvers)
        if values is None:
            decision = self._selector.decide_fixed(request)
        else:
            (decision,) = self._selector.decide_rows(values, [None], request, detailed=False)
        settings = self._setup.solvers[decision.best].settings
        return Choice(decision.best, dict(settings), decision.familiar)
