"""A trial is one run of a solver, from preparing its input to checking its answer."""

import math
import re
import time
from dataclasses import dataclass, replace

from corras_cli.errors import InputError
from corras_cli.features.parsers.programs import Program
from corras_cli.portfolio.checking.clauses import ClauseSet
from corras_cli.portfolio.checking.contents import Contents
from corras_cli.portfolio.checking.plain_programs import column_names, with_own_names
from corras_cli.portfolio.checking.programs import verify_solution
from corras_cli.portfolio.checking.solutions import WrongSolution
from corras_cli.portfolio.processes.limits import Finished, Limit
from corras_cli.portfolio.processes.runner import Launch, Runner, UnstartableError, writing_scratch
from corras_cli.portfolio.solvers.answers import BY_EXIT_CODE, MAXSAT_COST, NO_ANSWERS, TIMEOUT
from corras_cli.portfolio.solvers.commands import Command
from corras_cli.portfolio.solvers.instances import Instance
from corras_cli.portfolio.solvers.preparation import needs_rewriting, prepared, unsupported
from corras_cli.portfolio.solvers.presets import OPTIONS
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.portfolio.solvers.solver import UNSUITED, Run, Solver
from corras_cli.scenario import Status

DECISION_FORMATS = ("cnf", "qdimacs", "smt2")
FIRST_SEED = 1
"""Some solvers refuse 0, and cbc takes it for the time of day."""
MARGIN_SHARE, MOST_MARGIN_SHARE = 0.05, 0.25
LEAST_MARGIN_SECONDS, MOST_MARGIN_SECONDS = 0.5, 30


def margin(seconds: float) -> float:
    """Return the time in which a solver that has stopped itself prints its best result."""
    usual = max(MARGIN_SHARE * seconds, LEAST_MARGIN_SECONDS)
    return min(usual, MOST_MARGIN_SHARE * seconds, MOST_MARGIN_SECONDS)


def time_placeholders(seconds: float, with_margin: bool = False) -> dict[str, int]:
    """Return the values of `{cutoff}` and `{cutoff_ms}` for a run of so many seconds."""
    if with_margin:
        seconds -= margin(seconds)
    whole = math.floor if with_margin else math.ceil
    # Never 0, which most solvers take for no limit.
    return {"cutoff": max(1, whole(seconds)), "cutoff_ms": max(1, whole(round(seconds * 1000, 6)))}


@dataclass(frozen=True)
class Trial:
    """A trial runs one solver on one instance."""

    runner: Runner
    solver: Solver
    instance: Instance
    files: Files
    seed: int = FIRST_SEED
    check: Command | None = None
    check_deadline: float = math.inf
    """The check is stopped at this moment, or after `check_seconds` if that is sooner."""
    check_seconds: float = math.inf
    keep_stderr: bool = True
    verify: bool = True
    """This says whether corras itself verifies the solution, apart from the user's `check`."""
    cutoff: float | None = None
    """The solver is told this limit in place of the real one, which may stop it sooner."""

    @property
    def optimises(self) -> bool:
        only_decides = self.solver.preset and self.instance.format in DECISION_FORMATS
        return bool(self.solver.reader.objective) and not only_decides

    @property
    def stops_itself(self) -> bool:
        """Tell whether the solver is an optimiser that is told when to stop and print its best."""
        return self.solver.command.uses("cutoff", "cutoff_ms") and self.optimises

    def lacks_check(self, run: Run) -> bool:
        """Tell whether the user's check met its limit before it had judged the run's result."""
        is_open = run.checked is None and run.verified is not False
        return bool(self.check) and is_open and self.solver.gave_result(run)

    def _launch(self, contents: Contents, values: dict[str, object]) -> Launch:
        command, preset = self.solver.command, self.solver.preset
        if preset and OPTIONS in command.words:
            options = [word for name, word in preset.options.items() if name in contents.constructs]
            command = command.spliced(OPTIONS, options)
        # A user's own command, which has no `args`, stays in the directory of the YAML file.
        if preset and preset.writes_log and self.solver.args is not None:
            command = command.moved_to(self.files.folder)
        if self.solver.settings_file:
            values = {**values, "settings_file": (path := self.files.folder / "settings")}
            with writing_scratch():
                path.write_text(self.solver.settings_file, encoding="utf-8")
        return command.launch({"seed": self.seed, "output": self.files.output, **values})

    def _read(self, run: Finished, contents: Contents, told: dict[str, int]) -> Run:
        """Find the run's answer and objective in what it printed."""
        solver, reader, printed = self.solver, self.solver.reader, self.files.stdout
        script, parsed = contents.script, contents.parsed
        if contents.format == "wcnf" and not reader.objective:
            reader = replace(reader, objective=MAXSAT_COST)
        with printed.open("rb") as stdout:
            answer, objective, answered = reader.read(stdout, script.replies if script else ())
        if not answer and not solver.reader.answer:
            answer = BY_EXIT_CODE.get(run.code)
        limits = {"cutoff": told["cutoff"], "cutoff_ms": told["cutoff_ms"] / 1000}
        at_limit = any(solver.command.uses(name) and run.wall >= s for name, s in limits.items())
        # A solver that stops at its own limit may say nothing, or report that as an error.
        if at_limit and answer in (None, *NO_ANSWERS):
            answer = TIMEOUT
        has_cost = solver.uses_preset_objective and objective is not None
        if answer == "sat" and (has_cost or contents.format == "wcnf") and not reader.answer:
            # From an optimiser, `sat` is a solution without a proof, unless none could cost less.
            clauses = parsed if isinstance(parsed, ClauseSet) else None
            is_free = objective is None and clauses and clauses.costs_nothing(printed)
            answer, objective = ("optimal", 0.0) if is_free else (TIMEOUT, objective)
        is_discrete = isinstance(parsed, Program) and parsed.types.any()
        is_relaxed = is_discrete and solver.preset and solver.preset.unbounded_by_relaxation
        if answer == "unbounded" and is_relaxed:
            answer = "infeasible or unbounded"
        if re.search("(?i)infeasible|unbounded", answer or ""):
            objective = None
        return Run(
            **vars(run), answer=answer, objective=objective, answered=answered, examined=True
        )

    def _verified(self, run: Run, contents: Contents, renamed: bool) -> Run:
        """Set the run's solution against the instance, if corras can read both."""
        answer = (run.answer or "").lower()
        # A CNF may also be given to a MaxSAT solver, whose assignment needn't satisfy it.
        is_maxsat_answer = contents.format == "cnf" and "sat" not in answer
        if is_maxsat_answer or re.search(r"unsat|infeasible|unbounded", answer):
            return run
        claim, is_sure = None if self.solver.scores else run.objective, False
        parsed, files, exact = contents.parsed, self.files, self.solver.uses_preset_objective
        try:
            if isinstance(parsed, ClauseSet):
                is_sure = parsed.verify(files.stdout, files.output, claim)
            elif parsed:
                names = column_names(parsed, contents.format) if renamed else parsed.names.split()
                is_sure = verify_solution(parsed, files.output, names, claim, exact)
        except WrongSolution as error:
            # A run that was killed may have written only a part of its solution.
            return run if run.stopped else replace(run, verified=False, output=str(error))
        return replace(run, verified=is_sure or None)

    def _restore_names(self, program: Program) -> None:
        for path in (self.files.stdout, self.files.output):
            if path.is_file() and b"corras_" in (text := path.read_bytes()):
                with writing_scratch():
                    path.write_bytes(with_own_names(text, program))

    def _checked(self, run: Run, check: Command) -> Run:
        """Have the user's command judge the run's result."""
        seconds = max(min(self.check_seconds, self.check_deadline - time.perf_counter()), 0)
        paths = {"instance": self.instance.paths, "stdout": self.files.stdout}
        values = {"seed": self.seed, "output": self.files.output, **paths}
        launch = check.launch(values | time_placeholders(seconds))
        files = Files.within(self.files.folder)
        try:
            ending = files.capture(self.runner, launch, Limit(seconds))
        except UnstartableError as error:
            # The other solvers make up for one that can't start, but nothing replaces the check.
            raise InputError(f"The check {error}") from None
        if ending.stopped:
            return run
        if ending.code == 0:
            return replace(run, checked=True)
        if self.solver.status(run) != Status.OK:
            # The solver claimed no answer, so it isn't wrong. It only loses its objective.
            return replace(run, objective=None)
        return replace(run, checked=False, output=files.last_words())

    def run(self, limit: Limit) -> Run:
        """Run the solver. Reading, rewriting and checking are outside the run's time."""
        solver, preset = self.solver, self.solver.preset
        if preset:
            self.instance.require_files()
        contents = self.instance.read(self.runner)
        if missing := unsupported(solver, contents):
            named = f"it has {', '.join(sorted(missing))}, which docs/checking.md explains"
            cause = contents.obstacle or named
            return replace(Run.not_made(UNSUITED, cause), examined=True)
        paths = prepared(solver, self.instance, contents)
        seconds = self.cutoff or limit.given(time.perf_counter())
        told = time_placeholders(seconds, with_margin=self.optimises)
        launch = self._launch(contents, {"instance": paths, **told})
        finished = self.files.capture(self.runner, launch, limit, self.keep_stderr)
        run = self._read(finished, contents, told)
        if solver.status(run) in (Status.CRASH, Status.OTHER):
            return replace(run, objective=None, output=self.files.last_words())
        if not solver.gave_result(run):
            return run
        rewritten = needs_rewriting(solver, contents)
        if self.verify:
            run = self._verified(run, contents, rewritten)
        if rewritten and isinstance(contents.parsed, Program):
            self._restore_names(contents.parsed)
        if self.check and run.verified is not False:
            run = self._checked(run, self.check)
        maximize = contents.maximize
        if maximize is None and preset and preset.minimizes:
            maximize = False
        stated = contents.script.stated if contents.script else None
        return replace(run, stated=stated, maximize=maximize)
