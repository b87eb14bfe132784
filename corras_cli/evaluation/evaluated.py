"""The result of an evaluation: how each way of choosing did on each instance."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.decide.policy import PolicyName
from corras_cli.core.metrics import Verdict, excess, is_as_good, verdict
from corras_cli.core.settings import Settings
from corras_cli.evaluation.parts import Part, Row, mixed_costs
from corras_cli.evaluation.scoring import MOST_NOT_RUN, Baselines, Outcome, sample_units
from corras_cli.evaluation.splits import Split
from corras_cli.scenario import Scenario

if TYPE_CHECKING:
    from pandas import DataFrame

REFIT: Row = "refit"
POLICY_OF: dict[Row, PolicyName] = {
    "schedule": PolicyName.schedule,
    "top_pick": PolicyName.top_pick,
    "fixed_schedule": PolicyName.fixed,
    "fixed_portfolio": PolicyName.fixed,
}
"""What may be advised, from the most elaborate to the simplest, and the `--policy` for each."""


@dataclass(frozen=True, eq=False)
class SavedModel:
    """How the data differs from what a saved model was trained on."""

    unfamiliar: float
    """The share of the scored instances that are unlike the training instances."""
    new_solvers: tuple[str, ...]
    refit: Callable[[], Outcome | None]
    """This measures a new fit on the scored instances, which takes far longer than scoring them."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    scenario: Scenario
    """The instances that were scored."""
    settings: Settings
    parts: Sequence[Part]
    """The parts of each repeat come together, and test each instance once."""
    feature_costs_counted: bool
    cores: int
    copies: Array
    """Each instance has the row of its first copy here."""
    uses_features: bool
    """This is true of the saved model, or else of the one that `fit` would make of all data."""
    splits: Sequence[Split] = ()
    """In a cross-validation, each part has its split here."""
    protocol: str = "cross-validation"
    """For a saved model, this may be `held-out` or `training`."""
    notes: tuple[str, ...] = ()
    saved: SavedModel | None = None

    def __repr__(self) -> str:
        return f"<Evaluation of {self.scenario.name}, {self.protocol}: {self.verdict}>"

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(self.scenario.runs)

    def _by_repeat(self, values: Sequence[Array]) -> Array:
        """Join the parts' values into one array of instances × repeats."""
        order = np.concatenate([part.tested.rows for part in self.parts]).argsort(kind="stable")
        return np.asarray(np.concatenate(values)[order].reshape(len(self.copies), -1))

    def _pooled(self, row: Row) -> Outcome:
        costs = self._by_repeat([part.outcomes[row].costs for part in self.parts])
        solved = self._by_repeat([part.outcomes[row].solved for part in self.parts])
        return Outcome(costs.mean(1), solved.mean(1))

    @cached_property
    def outcomes(self) -> dict[Row, Outcome]:
        """Return the outcome of each way of choosing that this data has figures for."""
        outcomes = {row: self._pooled(row) for row in self.parts[0].outcomes}
        outcomes["single_best"] = self.baselines.single_best
        if self.baselines.virtual_best_known:
            outcomes["virtual_best"] = self.baselines.virtual_best
        return outcomes

    @property
    def top_pick(self) -> Outcome:
        return self.outcomes["top_pick"]

    @property
    def schedule(self) -> Outcome | None:
        """This is the plan for all cores. Quality scores on one core have none."""
        return self.outcomes.get("schedule")

    @property
    def fixed_schedule(self) -> Outcome | None:
        """This is the plan that uses no features."""
        return self.outcomes.get("fixed_schedule")

    @property
    def final(self) -> Outcome:
        """Return what `corras run` would do: the schedule, or the top pick where there is none."""
        return self.schedule or self.top_pick

    @property
    def single_best_name(self) -> str:
        """Name the solver that is best in hindsight."""
        return self.scenario.solvers[self.baselines.solver]

    def team(self, row: Row) -> list[str]:
        """Name the solvers that training chose for a row: the commonest, if the folds disagree."""
        teams = Counter(tuple(sorted(part.teams[row])) for part in self.parts)
        return [self.scenario.solvers[solver] for solver in teams.most_common(1)[0][0]]

    @cached_property
    def units(self) -> Array:
        return sample_units(self.scenario, self.copies)

    @cached_property
    def comparable(self) -> bool:
        """Say whether the top picks and the single best were mostly run.

        Otherwise the figures say more about which runs were made than about the policies.
        """
        not_run = np.isnan(self.scenario.runs.observed)
        worst = max(self.picks_not_run, not_run[:, self.baselines.solver].sum())
        return bool(worst <= MOST_NOT_RUN * len(not_run))

    def gap_closed(self, outcome: Outcome | None) -> float | None:
        return self.baselines.gap_closed(outcome.mean) if outcome else None

    def regret(self, outcome: Outcome) -> Array:
        """Return how much more each instance cost than with its best solver."""
        return excess(outcome.costs, self.baselines.virtual_best.costs)

    def compare(self, ours: Outcome, reference: Outcome) -> Verdict:
        if not self.comparable:
            return "unclear"
        return verdict(ours.costs, reference.costs, self.baselines.virtual_best.costs, self.units)

    def against_fixed(self, ours: Outcome, row: Row = "trained_single_best") -> Verdict:
        """Test an outcome against the trained single best, or against the fixed portfolio.

        A gain must also hold against the `mixed_costs` of all the folds' choices.
        """
        if (found := self.compare(ours, self.outcomes[row])) != "better":
            return found
        mixed = mixed_costs(self.scenario.runs.charged, [part.teams[row] for part in self.parts])
        second = verdict(ours.costs, mixed, self.baselines.virtual_best.costs, self.units)
        return "better" if second == "better" else "unclear"

    @cached_property
    def verdict(self) -> dict[str, Verdict | None]:
        """Test the top pick and the schedule against one solver, and the features against none."""
        top_pick = self.against_fixed(self.top_pick)
        schedule, blind = self.schedule, self.fixed_schedule
        return {
            "top_pick": top_pick,
            "schedule": self.against_fixed(schedule) if schedule else None,
            "features": self.compare(schedule, blind) if schedule and blind else top_pick,
        }

    def _is_as_good(self, simpler: Row, other: Row) -> bool:
        ours, theirs = self.outcomes[simpler].costs, self.outcomes[other].costs
        least = self.baselines.virtual_best.costs
        return self.comparable and is_as_good(ours, theirs, least, self.units)

    @cached_property
    def advised(self) -> Row:
        """Choose the most elaborate policy, unless a simpler one is shown to be about as good."""
        rows = [row for row in POLICY_OF if row in self.outcomes]
        if not self.uses_features:
            rows = [row for row in rows if POLICY_OF[row] == PolicyName.fixed]
        elif self.cores > 1:
            rows.remove("top_pick")
        chosen, single = rows[0], self.outcomes["trained_single_best"]
        if self.comparable and self.outcomes[chosen].mean > single.mean:
            # A policy that trails one solver alone has lost the benefit of the doubt.
            return min(reversed(rows), key=lambda row: self.outcomes[row].mean)
        for simpler in rows[1:]:
            if self._is_as_good(simpler, rows[0]) and self._is_as_good(simpler, chosen):
                chosen = simpler
        return chosen

    @cached_property
    def refit(self) -> Outcome | None:
        """Return how a new fit on this data would do, where a saved model was scored."""
        return self.saved.refit() if self.saved else None

    @property
    def refit_verdict(self) -> Verdict | None:
        """Test the refit against the saved model as it is run by default."""
        return self.compare(self.refit, self.final) if self.refit else None

    @property
    def advice(self) -> str:
        """Say what to do: `schedule`, `top-pick`, `fixed` or `refit`."""
        refit = self.refit if self.refit_verdict == "better" else None
        if refit and self.compare(refit, self.outcomes[self.advised]) != "worse":
            return REFIT
        return POLICY_OF[self.advised].value

    @property
    def advised_solvers(self) -> list[str] | None:
        """Name the solvers to run side by side, or the one to run alone, if that is the advice."""
        if self.advice == REFIT or self.advised != "fixed_portfolio":
            return None
        team = self.team("fixed_portfolio")
        # A fit on all of the folds would choose the single best.
        return [self.single_best_name] if self.saved is None and len(team) == 1 else team

    @cached_property
    def taus(self) -> Array:
        """Return each instance's Kendall's tau, which is NaN where its solvers are all tied."""
        return np.asarray(self._by_repeat([part.tested.tau for part in self.parts]).mean(1))

    @cached_property
    def kendall_tau(self) -> float | None:
        return None if np.isnan(self.taus).all() else float(np.nanmean(self.taus))

    @cached_property
    def picks(self) -> Array:
        """These are the top picks, as instances × repeats."""
        return self._by_repeat([part.tested.picks for part in self.parts])

    @property
    def repeats(self) -> int:
        return len(self.picks.T)

    @property
    def picks_not_run(self) -> float:
        """Count the top picks that have no recorded run, per repeat."""
        costs = np.take_along_axis(self.scenario.runs.observed, self.picks, 1)
        return int(np.isnan(costs).sum()) / self.repeats

    @property
    def folds(self) -> Array | None:
        """Return each instance's fold in the first repeat."""
        return self.splits[0].numbers if self.splits else None

    @property
    def fold_count(self) -> int | None:
        return sum(split.repeat == 0 for split in self.splits) or None

    def first_repeat(self) -> "Evaluation":
        first = slice(self.fold_count)
        return replace(self, parts=self.parts[first], splits=self.splits[first])

    @property
    def best_solvers(self) -> list[str | None]:
        """Name each instance's winner, if any solver solves it."""
        pairs = zip(self.baselines.winners.tolist(), self.baselines.solvable.tolist(), strict=True)
        return [self.scenario.solvers[winner] if solved else None for winner, solved in pairs]

    def to_frame(self) -> "DataFrame":
        """Return a row per instance, by name, with each policy's penalised time or score."""
        from pandas import DataFrame, Index

        scenario, outcomes = self.scenario, dict(self.outcomes)
        if self.cores == 1:
            del outcomes["fixed_portfolio"]
        columns = {
            "fold": self.folds,
            "family": scenario.groups,
            "picked": [scenario.solvers[pick] for pick in self.picks[:, 0]],
            "best": self.best_solvers,
            **{str(name): scenario.measure.sign * o.costs for name, o in outcomes.items()},
            "regret": self.regret(self.top_pick),
            "schedule_regret": self.schedule and self.regret(self.schedule),
        }
        filled = {name: column for name, column in columns.items() if column is not None}
        return DataFrame(filled, Index(scenario.instances, name="instance"))
