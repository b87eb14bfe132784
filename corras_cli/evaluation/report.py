"""An evaluation's figures and findings, and their JSON, which a baseline gate reads again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from hashlib import blake2b

import numpy as np

from corras_cli.core.measure import Measure
from corras_cli.core.metrics import gap_interval
from corras_cli.errors import counted, listed, quoted
from corras_cli.evaluation.evaluated import REFIT, Evaluation
from corras_cli.evaluation.findings.leaks import leaks
from corras_cli.evaluation.findings.learning_curve import LearningCurve
from corras_cli.evaluation.findings.losses import by_family, loss_steps, worst_losses
from corras_cli.evaluation.parts import Row
from corras_cli.evaluation.records import Record, nullable, overview, starved_runs, tidy
from corras_cli.evaluation.scoring import Outcome
from corras_cli.io.files.versioned import stamped

KIND, VERSION = "evaluation report", 1


@dataclass(frozen=True)
class Figures:
    """How one way of choosing did over all of the instances."""

    mean: float
    """PAR10, or the mean score."""
    solved: float
    gap_closed: float | None
    interval: tuple[float, float] | None
    """The gap closed lies in it with 95% confidence."""

    def to_json(self, measure: Measure) -> Record:
        return {
            measure.key: self.mean,
            "solved": self.solved,
            "gap_closed": self.gap_closed,
            "gap_closed_interval": self.interval and list(self.interval),
        }


@dataclass(frozen=True)
class Check:
    """A check holds one figure against a gate's limit."""

    measure: str
    value: float | None
    limit: float
    at_most: bool = False

    @property
    def passed(self) -> bool:
        """An undefined measure fails, and one that is past its limit by rounding passes."""
        if self.value is None:
            return False
        beyond = self.value - self.limit if self.at_most else self.limit - self.value
        return beyond <= 1e-12 * abs(self.limit)

    def __str__(self) -> str:
        value = "undefined" if self.value is None else f"{self.value:.6g}"
        side = "most" if self.at_most else "least"
        return f"{self.measure} is {value}, and must be at {side} {self.limit:.6g}"


@dataclass(frozen=True, eq=False)
class Report:
    evaluation: Evaluation
    figures: Mapping[Row, Figures]
    copies: int
    """This many instances have a copy."""
    straddling: int
    """This many of those were tested by a fit that had seen their copy."""
    leaks: Mapping[str, str]
    """This maps each revealing feature to what it gives away."""
    curve: LearningCurve | None
    checks: Sequence[Check] = ()
    baseline_notes: Sequence[str] = ()

    @property
    def notes(self) -> list[str]:
        return [*self.evaluation.notes, *_problems(self), *self.baseline_notes]

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def measure(self) -> Measure:
        return self.evaluation.scenario.measure

    @property
    def pick_counts(self) -> dict[str, float]:
        """Say how often each solver was the top pick, per repeat."""
        solvers, picks = self.evaluation.scenario.solvers, self.evaluation.picks
        counts = np.bincount(picks.ravel(), minlength=len(solvers)) / self.evaluation.repeats
        return dict(zip(solvers, map(tidy, counts.tolist()), strict=True))

    def to_json(self) -> Record:
        evaluation, scenario, curve = self.evaluation, self.evaluation.scenario, self.curve
        digest = blake2b(repr(scenario.instances).encode(), digest_size=8)
        content = {
            "protocol": evaluation.protocol,
            **overview(scenario, evaluation.baselines),
            "features": list(scenario.features.names),
            "instance_digest": digest.hexdigest(),
            "folds": evaluation.fold_count,
            "grouped": scenario.groups is not None,
            "repeats": evaluation.repeats,
            "cores": evaluation.cores,
            "settings": {k.rstrip("_"): v for k, v in asdict(evaluation.settings).items()},
            "feature_costs_counted": evaluation.feature_costs_counted,
            "kendall_tau": evaluation.kendall_tau,
            **self._policies_json(),
            "loss": loss_steps(evaluation),
            "losses": worst_losses(evaluation),
            "families": by_family(evaluation),
            "copies": {"instances": self.copies, "straddling": self.straddling},
            "leaks": [{"feature": name, "reason": reason} for name, reason in self.leaks.items()],
            "notes": self.notes,
            "by_instance": _by_instance(evaluation),
        }
        if not evaluation.baselines.virtual_best_known:
            content["virtual_best"] = {self.measure.key: None, "solved": None}
        if curve:
            content["learning_curve"] = curve.points
            content["learning_curve_verdict"] = curve.verdict
        content["gates"] = [{**asdict(check), "passed": check.passed} for check in self.checks]
        return stamped(KIND, VERSION, content)

    def _policies_json(self) -> Record:
        evaluation = self.evaluation
        rows = {row: figures.to_json(self.measure) for row, figures in self.figures.items()}
        picks = {"picks": self.pick_counts, "picks_not_run": tidy(evaluation.picks_not_run)}
        (single,), team = evaluation.team("trained_single_best"), evaluation.team("fixed_portfolio")
        plans = {"schedule": evaluation.schedule, "fixed_schedule": evaluation.fixed_schedule}
        record: Record = {
            "top_pick": rows["top_pick"] | picks,
            "schedule": rows.get("schedule"),
            "trained_single_best": {"solver": single} | rows["trained_single_best"],
            "fixed_portfolio": {"solvers": team} | rows["fixed_portfolio"],
            "fixed_schedule": rows.get("fixed_schedule"),
            "verdict": evaluation.verdict,
            "against_fixed_portfolio": {
                row: outcome and evaluation.against_fixed(outcome, "fixed_portfolio")
                for row, outcome in plans.items()
            },
            "advice": evaluation.advice,
            "advised_solvers": evaluation.advised_solvers,
        }
        if saved := evaluation.saved:
            record |= {"unfamiliar": saved.unfamiliar, "new_solvers": list(saved.new_solvers)}
            record[REFIT] = rows.get(REFIT) and rows[REFIT] | {"verdict": evaluation.refit_verdict}
        return record


def _by_instance(evaluation: Evaluation) -> Record:
    sign, schedule = evaluation.scenario.measure.sign, evaluation.schedule
    return {
        "instance": list(evaluation.scenario.instances),
        "first_copy": evaluation.copies.tolist(),
        "top_pick": nullable(sign * evaluation.top_pick.costs),
        "schedule": schedule and nullable(sign * schedule.costs),
        "kendall_tau": nullable(evaluation.taus),
    }


def _problems(report: Report) -> Iterator[str]:
    evaluation = report.evaluation
    scenario, baselines = evaluation.scenario, evaluation.baselines
    if not baselines.virtual_best_known:
        yield (
            f"The virtual best and the gap closed are unknown, since {baselines.not_run:.0%} of "
            "the runs were not made, and any of those might be the best."
        )
    if not_run := tidy(evaluation.picks_not_run):
        yield f"{not_run:,.6g} top picks had no recorded run, and count as unsolved."
    if starved := starved_runs(scenario):
        yield (
            f"{counted(sum(starved.values()), 'run')} of {listed(starved, 3)} had too little CPU "
            "time, so their times may be too long. Measure them again: `corras collect` with "
            f"--redo {next(iter(starved))}."
        )
    if report.straddling:
        yield (
            f"{report.straddling:,} instances have a copy in another of the scenario's own folds, "
            f"which flatters the selector. --folds {evaluation.fold_count} keeps copies together."
        )
    elif report.copies and evaluation.fold_count:
        yield (
            f"{report.copies:,} instances count as copies, since their features and runs "
            "match another's. None was tested by a fit that had seen its copy."
        )
    for feature, reason in report.leaks.items():
        yield f"The feature {quoted(feature)} {reason}: it gives the answer away."


def _figures(evaluation: Evaluation, outcome: Outcome, has_gap: bool = True) -> Figures:
    closed, interval = evaluation.gap_closed(outcome) if has_gap else None, None
    if closed is not None:
        single, virtual = evaluation.baselines.single_best, evaluation.baselines.virtual_best
        interval = gap_interval(single.costs, virtual.costs, outcome.costs, evaluation.units)
    mean = evaluation.scenario.measure.sign * outcome.mean
    return Figures(mean, tidy(outcome.solved.sum()), closed, interval)


def summarise(evaluation: Evaluation, curve: LearningCurve | None = None) -> Report:
    figures = {row: _figures(evaluation, outcome) for row, outcome in evaluation.outcomes.items()}
    if evaluation.saved and evaluation.refit:
        # The gap is that of the model's solvers, so it doesn't measure a refit with others.
        figures[REFIT] = _figures(evaluation, evaluation.refit, not evaluation.saved.new_solvers)
    scenario, first, folds = evaluation.scenario, evaluation.copies, evaluation.folds
    copies, straddling = int((np.bincount(first)[first] > 1).sum()), 0
    if folds is not None and scenario.groups is None:
        straddling = int(np.isin(first, first[folds != folds[first]]).sum())
    leaking = leaks(scenario, evaluation.baselines)
    return Report(evaluation, figures, copies, straddling, leaking, curve)
