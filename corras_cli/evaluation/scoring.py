"""How a policy, and the solvers that it is compared with, do on a scenario's instances."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.decide.simulation import Plan, Schedules, simulate
from corras_cli.core.measure import PENALTY
from corras_cli.core.metrics import gap_closed, kendall_tau
from corras_cli.core.runs import FeatureBill, Runs
from corras_cli.scenario import Scenario
from corras_cli.selection.decision import Decision
from corras_cli.selection.selector import Selector

MOST_NOT_RUN = 0.1
"""If a larger share of some runs was not made, a figure that rests on them is unknown."""
Depth = Literal["rankings", "plans", "decisions"]
"""How much is worked out for each instance. Each includes those before it."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one way of choosing did on each instance, averaged over any repetitions."""

    costs: Array
    solved: Array

    @property
    def mean(self) -> float:
        return float(self.costs.mean())

    def take(self, rows: Array) -> "Outcome":
        return Outcome(self.costs[rows], self.solved[rows])

    def penalised(self, cutoff: float, penalty: float) -> Array:
        """Return the times with this many cutoffs for a failure, in place of PAR10's ten."""
        return np.asarray(self.costs - (PENALTY - penalty) * cutoff * (1 - self.solved))

    @classmethod
    def of_picks(cls, runs: Runs, picks: Array, rows: Array | None = None) -> "Outcome":
        rows = np.arange(len(picks)) if rows is None else rows
        return cls(runs.charged[rows, picks], runs.solved[rows, picks])

    @classmethod
    def of_plan(cls, runs: Runs, rows: Array, plan: Plan, bill: FeatureBill) -> "Outcome":
        """Simulate the rows' `plan` and `bill`. For quality scores, the team's best counts."""
        if not runs.measure.cutoff:
            team = plan.rest.solver[..., 0]
            best = team[np.arange(len(rows)), runs.charged[rows[:, None], team].argmin(1)]
            return cls.of_picks(runs, best, rows)
        tables = runs.take(rows).repetitions()
        costs = np.array([simulate(runs.scaled(times), plan, bill) for times in tables])
        return cls(costs.mean(0) * runs.measure.cutoff, (costs < PENALTY).mean(0))


@dataclass(frozen=True, eq=False)
class Tested:
    """One policy's results on some rows of a scenario."""

    rows: Array
    picks: Array
    tau: Array
    top_pick: Outcome
    schedule: Outcome | None
    unbilled: Outcome
    """This is what `final` would be if the features were free."""
    planned: Array
    """This marks, for each row, the solvers that the `final` policy may run."""
    decisions: tuple[Decision, ...]

    @property
    def final(self) -> Outcome:
        """Return what `corras run` would do: the schedule, or the top pick where there is none."""
        return self.schedule or self.top_pick


def columns_of(selector: Selector, scenario: Scenario) -> Array:
    """Return the places of the selector's solvers among the scenario's, which may be more."""
    places = {solver: place for place, solver in enumerate(scenario.solvers)}
    return np.array([places[solver] for solver in selector.solvers])


def _decide(
    selector: Selector, scenario: Scenario, bill: FeatureBill, cores: int, depth: Depth
) -> tuple[Array, Plan | None, tuple[Decision, ...]]:
    """Return each instance's ranking, plan and decision, in the selector's own columns."""
    policy, request = selector.policy, selector.request(cores=cores)
    features = scenario.features.aligned(selector.features, selector.levels)
    orders, plans, decisions = [], [], list[Decision]()
    for batch in policy.batches(len(features)):
        values = features[batch]
        # Without features, one answer serves every instance.
        rows = np.arange(len(values)) * (policy.model is not None)
        if depth == "rankings":
            orders.append(policy.rank(values, request.allowed).order[rows])
            continue
        choices = policy.choose(values, request, bill.cost[batch] if bill.cost.any() else None)
        orders.append(choices.ranking.order[rows])
        if choices.plan:
            plans.append(choices.plan.take(rows))
        if depth == "decisions":
            familiar = selector.familiarity(values)
            decisions += selector.terms.decisions(choices, scenario.instances[batch], familiar)
    return np.vstack(orders), Plan.stack(plans) if plans else None, tuple(decisions)


def score_selector(
    selector: Selector,
    scenario: Scenario,
    rows: Array,
    depth: Depth = "plans",
    cores: int = 1,
    feature_costs: bool = True,
) -> Tested:
    """Score the selector on some rows. It pays for its features if it was fitted to do so."""
    tested, runs, own = scenario.take(rows), scenario.runs, columns_of(selector, scenario)
    steps = scenario.step_arrays(feature_costs and selector.settings.counts_costs).take(rows)
    # Steps by other names, or none in training, are paid for by the features that they provide.
    needed = steps.provides[:, np.isin(scenario.features.names, selector.features)].any(1)
    bill = steps.bill(steps.with_required(needed | scenario.step_mask(selector.steps)))
    orders, plan, decisions = _decide(selector, tested, bill, cores, depth)
    picks, billed = own[orders[:, 0]], bill.cost.any() or bill.presolved.any()
    top_pick = unbilled = Outcome.of_picks(runs, picks, rows)
    if billed:
        top_pick = Outcome.of_plan(runs, rows, Plan.at_once(Schedules.single(picks)), bill)
    schedule, planned = None, picks[:, None] == np.arange(len(scenario.solvers))
    if plan:
        plan = plan.renumbered(own)
        planned = plan.uses(len(scenario.solvers))
        schedule = unbilled = Outcome.of_plan(runs, rows, plan, bill)
        if billed:
            unbilled = Outcome.of_plan(runs, rows, plan, FeatureBill.free(len(rows)))
    tau = kendall_tau(orders, runs.observed[rows][:, own])
    return Tested(rows, picks, tau, top_pick, schedule, unbilled, planned, decisions)


def sample_units(scenario: Scenario, copies: Array) -> Array:
    """Number the families, or else the sets of copies. A paired test counts each only once."""
    return np.unique(copies if scenario.groups is None else scenario.groups, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Baselines:
    """The single best and the virtual best solver, in hindsight. Neither pays for features."""

    runs: Runs

    @cached_property
    def solver(self) -> int:
        return int(self.runs.charged.mean(0).argmin())

    @cached_property
    def single_best(self) -> Outcome:
        return Outcome.of_picks(self.runs, np.full(len(self.runs.values), self.solver))

    @cached_property
    def winners(self) -> Array:
        """Each instance's best solver. Of equals, the one that is best overall."""
        order = np.argsort(self.runs.charged.mean(0), kind="stable")
        return np.asarray(order[self.runs.charged[:, order].argmin(1)])

    @cached_property
    def solvable(self) -> Array:
        return np.asarray(self.runs.solved.any(1))

    @cached_property
    def wins(self) -> Array:
        """On how many instances each solver is the winner."""
        return np.bincount(self.winners[self.solvable], minlength=self.runs.values.shape[1])

    @cached_property
    def virtual_best(self) -> Outcome:
        return Outcome.of_picks(self.runs, self.winners)

    @cached_property
    def not_run(self) -> float:
        """The share of the runs that were not made."""
        return float(np.isnan(self.runs.observed).mean())

    @property
    def virtual_best_known(self) -> bool:
        """Any run that was not made might be its instance's best, so there must be few."""
        return self.not_run <= MOST_NOT_RUN

    def gap_closed(self, mean_cost: float) -> float | None:
        """The result is None where there is no gap, or it is unknown."""
        if not self.virtual_best_known:
            return None
        return gap_closed(self.single_best.mean, self.virtual_best.mean, mean_cost)
