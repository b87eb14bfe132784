"""A race runs solvers side by side on any number of cores, until one has a right answer."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue

from corras_cli.errors import quoted
from corras_cli.portfolio.attempts import Attempt
from corras_cli.portfolio.config import PortfolioConfig
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import AbandonedError, Runner, UnstartableError
from corras_cli.portfolio.racing.feature_reader import FeatureReader, InstanceFeatures
from corras_cli.portfolio.racing.planner import Lane, Planner, RaceState
from corras_cli.portfolio.racing.scoreboard import Scoreboard, Submission, Turn
from corras_cli.portfolio.solvers.instances import Instance
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.portfolio.solvers.trial import Trial, margin
from corras_cli.scenario import Status
from corras_cli.selection.decision import Decision

LEAST_SECONDS = 0.01
"""With less time than this left, nothing more is started."""
CHECK_GRACE_SECONDS = 2
"""A check may go on this long past the cutoff, so that a last-moment solution counts."""


@dataclass(frozen=True)
class Listener:
    """A listener receives a race's warnings and steps as they come."""

    warn: Callable[[str], None]
    trace: Callable[[str], None] = lambda message: None
    shares_stderr: bool = False
    """This says whether the solvers write to this process's stderr."""


@dataclass
class Race:
    runner: Runner
    portfolio: PortfolioConfig
    planner: Planner
    feature_reader: FeatureReader | None
    instance: Instance
    """The instance's deadline is the race's."""
    listener: Listener

    def __post_init__(self) -> None:
        self.best: Submission | None = None
        """This is the first right answer, or else the run that got furthest."""
        self.seconds = 0.0
        self.turns: list[Turn] = []
        self.scoreboard = Scoreboard(self.portfolio.judge)
        self._busy: dict[int, Turn | None] = {}
        """Each busy core has its solver's turn, or None while it computes the features."""
        self._ended = SimpleQueue[tuple[int, object]]()
        """A core whose work has ended comes here, with what that returned or raised."""
        self._deadline = self.instance.deadline
        self._lanes = self.planner.opening(self.portfolio.cutoff)
        self._features: InstanceFeatures | None = None
        self._ranking: tuple[str, ...] = ()
        self._unstartable: set[str] = set()

    @property
    def left(self) -> float:
        return self._deadline - time.perf_counter()

    @property
    def all_failed(self) -> bool:
        return self.scoreboard.dropped.issuperset(self.planner.solvers)

    def run(self) -> None:
        """Race until there is a winner or no work, and then end every solver."""
        if not self.feature_reader:
            self._features = InstanceFeatures()
            self._plan()
        while not self.best and self._employ_free_cores():
            core, outcome = self._ended.get()
            match self._busy.pop(core), outcome:
                case _, InstanceFeatures() as features:
                    self._note_features(features)
                case Turn() as turn, Submission() as submission:
                    self.best = self._note_run(turn, submission)
                case Turn() as turn, UnstartableError() as error:
                    self._note_unstartable(turn.solver, error)
                case _, Exception() as error if not isinstance(error, AbandonedError):
                    raise error
            self.runner.require_open()
        self.runner.close()
        self.best = self.best or self.scoreboard.best_unproved()
        self.seconds = self.portfolio.cutoff - self.left

    def features(self, seconds: float) -> InstanceFeatures:
        """Return the features. If the race ended without them, they get this long now."""
        if self._features or not self.feature_reader:
            return self._features or InstanceFeatures()
        deadline = time.perf_counter() + seconds
        with self.runner.successor() as runner, suppress(AbandonedError):
            return self.feature_reader.read(runner, self.instance, self.portfolio.cutoff, deadline)
        return InstanceFeatures()

    def _occupy(self, core: int, turn: Turn | None, work: Callable[[], object]) -> None:
        def report() -> None:
            try:
                self._ended.put((core, work()))
            except Exception as error:
                self._ended.put((core, error))

        self._busy[core] = turn
        # An executor's threads would be waited for, even once there is an answer.
        threading.Thread(target=report, daemon=True).start()

    def _running(self) -> dict[int, Turn]:
        """Return each core's turn, unless that is being stopped."""
        now = time.perf_counter()
        return {core: t for core, t in self._busy.items() if t and t.limit.deadline > now}

    def _employ_free_cores(self) -> bool:
        """Give work to each free core, and tell whether any core then has some."""
        # Core 0 comes last, since computing features in this process would delay the rest.
        for core in reversed(range(self.planner.cores)):
            if core not in self._busy and self.left > LEAST_SECONDS:
                self._employ(core)
        return bool(self._busy)

    def _employ(self, core: int) -> None:
        while self._lanes[core]:
            solver, seconds = self._lanes[core].pop(0)
            if self._is_worth(solver, seconds):
                self._start(core, solver, seconds)
                return
        if core == 0 and self.feature_reader and not self._features:
            limits = self.portfolio.cutoff, self._deadline
            work = partial(self.feature_reader.read, self.runner, self.instance, *limits)
            self._occupy(core, None, work)
        elif spare := self._spare_solver():
            self._start(core, spare, math.inf)

    def _is_worth(self, solver: str, seconds: float) -> bool:
        running = {turn.solver for turn in self._running().values()}
        is_longer = min(seconds, self.left) > self.scoreboard.tried.get(solver, 0)
        return is_longer and solver not in running | self.scoreboard.dropped

    def _spare_solver(self) -> str | None:
        """Return the best solver, untried if possible, for a core whose own have stopped early."""
        if self.scoreboard.results and self.left < margin(self.portfolio.cutoff):
            # What is left once a solver has printed its best solution is too short to use.
            return None
        if not self._ranking:
            self._ranking = self.planner.decide(InstanceFeatures(), RaceState(self.left)).ranking
        waiting = {solver for lane in self._lanes.values() for solver, _ in lane}
        free = [s for s in self._ranking if s not in waiting and self._is_worth(s, math.inf)]
        return min(free, key=lambda solver: solver in self.scoreboard.tried, default=None)

    def _start(self, core: int, name: str, seconds: float) -> None:
        trial = Trial(
            self.runner,
            self.portfolio.solvers[name],
            self.instance,
            Files.within(self.instance.scratch),
            check=self.portfolio.check,
            check_deadline=self._deadline + CHECK_GRACE_SECONDS,
            keep_stderr=not self.listener.shares_stderr,
            verify=self.portfolio.verify,
        )
        place = f" on core {core}" if self.planner.cores > 1 else ""
        self.listener.trace(f"{name} starts{place}, for {min(seconds, self.left):.3g} s")
        told = seconds if trial.stops_itself else None
        turn = Turn(name, core, Limit(seconds, self._deadline), told)
        self.turns.append(turn)
        self._occupy(core, turn, partial(_submit, trial, turn))

    def _plan(self) -> Decision | None:
        """Plan for the time that is left."""
        if not self._features or self.left < LEAST_SECONDS or self.all_failed:
            return None
        running, dropped = self._running(), self.scoreboard.dropped
        tried = self.scoreboard.tried | {turn.solver: turn.age for turn in running.values()}
        under_way = {core: turn.solver for core, turn in running.items()}
        decision = self.planner.decide(
            self._features, RaceState(self.left, dropped, tried, under_way)
        )
        self._ranking, self._lanes = decision.ranking, self.planner.lanes(decision, self.left)
        for core, turn in running.items():
            self._fit_in(turn, self._lanes[core])
        return decision

    def _fit_in(self, turn: Turn, lane: Lane) -> None:
        """A solver that is under way goes on for as long as its core's new lane says.

        But an optimiser that is stopped from outside loses its solution. So one that has barely
        begun starts again with its new limit, and one that is in a slice sees that out.
        """
        goes_on = bool(lane) and lane[0][0] == turn.solver
        seconds = lane[0][1] if goes_on else 0
        if turn.told is not None and turn.told != seconds:
            if turn.age < margin(self.portfolio.cutoff):
                turn.limit.end_at(time.perf_counter())
                return
            if turn.told < math.inf:
                return
        if goes_on:
            lane.pop(0)
        turn.limit.end_at(min(time.perf_counter() + seconds, self._deadline))

    def _note_features(self, features: InstanceFeatures) -> None:
        self._features = features
        self.listener.trace(f"features took {features.seconds:.3g} s")
        for message in features.notes(self._plan()):
            self.listener.warn(message)

    def _note_unstartable(self, solver: str, error: UnstartableError) -> None:
        self._unstartable.add(solver)
        if self._unstartable.issuperset(self.planner.solvers):
            raise error
        self.listener.warn(f"going on without {quoted(solver)}, as {error}")
        self.scoreboard.dropped.add(solver)
        self._plan()

    def _note_run(self, turn: Turn, submission: Submission) -> Submission | None:
        """Return the winner, if there now is one."""
        attempt = self.scoreboard.add(submission, turn.limit.given(turn.since))
        replaced = attempt.run.stopped == "timeout" and turn.limit.deadline < self._deadline
        ending = "stopped by the plan" if replaced else attempt.status.name.lower()
        turn.ending, turn.seconds = ending, attempt.run.wall
        self.listener.trace(f"{turn.solver}: {ending} after {attempt.run.wall:.3g} s")
        for result in reversed(self.portfolio.judge(self.scoreboard.results)):
            if result.solved and self.planner.settles(result):
                return result
        if attempt.reason:
            self.listener.warn(
                f"the answer of {quoted(turn.solver)} doesn't count: {attempt.reason}."
            )
        if attempt.status != Status.TIMEOUT:
            self._plan()
        return None


def _submit(trial: Trial, turn: Turn) -> Submission:
    run = trial.run(turn.limit)
    attempt = Attempt.of(turn.solver, trial.solver, run)
    if trial.lacks_check(run):
        attempt = attempt.rejected("its check met a limit", Status.OTHER)
    return Submission(**vars(attempt), files=trial.files)
