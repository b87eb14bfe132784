"""Some instances are kept from the search, to measure what it found and to decide on it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.copies import equal_rows, find_copies, joined
from corras_cli.core.metrics import gap_interval, mean_interval
from corras_cli.core.settings import Settings
from corras_cli.evaluation.comparison import Comparison
from corras_cli.evaluation.protocols import cross_validate
from corras_cli.evaluation.saved import score_saved
from corras_cli.evaluation.scoring import Outcome
from corras_cli.parallel import Workers
from corras_cli.scenario import Scenario, Status
from corras_cli.selection.selector import Selector

SHARE = 0.25
FOLDS = 4
LEAST_JUDGED = 12
"""On fewer instances than this, no gain would be clear, so the held-out ones decide alone."""


def copy_sets(scenario: Scenario, digests: Sequence[str]) -> Array:
    """Return each instance's first copy, by its contents, or by its features and its runs."""
    first = find_copies(scenario.features.values, scenario.runs)
    return joined(first, np.arange(len(first)), equal_rows(np.array(digests)[:, None]))


def searched_rows(scenario: Scenario, digests: Sequence[str], seen: Collection[str]) -> Array:
    """Mark the instances for the search. Copies stay together, and what it has seen stays seen."""
    sets, searched = copy_sets(scenario, digests), np.ones(len(digests), bool)
    spoiled = {own for own, digest in zip(sets, digests, strict=True) if digest in seen}
    for own in dict.fromkeys(sets[np.argsort(digests)]):
        rest = searched & (sets != own)
        if own not in spoiled and searched.mean() > 1 - SHARE and rest.mean() >= 1 / 2:
            searched = rest
    return searched


def fitted(scenario: Scenario, members: Sequence[str], settings: Settings) -> Selector:
    """A run is missing only after Ctrl-C, where it was stopped for being slow or never begun."""
    statuses = np.where(scenario.statuses == Status.NOT_RUN, Status.TIMEOUT, scenario.statuses)
    team = replace(scenario, statuses=statuses).with_solvers(sorted(members))
    return Selector.fit(team, settings, jobs=1)


def _alone(scenario: Scenario, solver: str) -> Outcome:
    picks = np.full(len(scenario.instances), scenario.solvers.index(solver))
    return Outcome.of_picks(scenario.runs, picks)


def _is_better(scenario: Scenario, default: str, outcome: Outcome) -> bool:
    comparison = Comparison(scenario, ("", ""), _alone(scenario, default), outcome, 1, ())
    return comparison.verdict == "better"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """This says how a portfolio that was fitted on the search's instances does on the others."""

    scenario: Scenario
    names: dict[str, str]
    """This names the solver of `default` and of `best_single`."""
    outcomes: dict[str, Outcome]
    sets: Array

    def costs(self, role: str) -> Array:
        """Return each instance's PAR2, or its score with the sign that makes lower better."""
        outcome, cutoff = self.outcomes[role], self.scenario.cutoff
        return outcome.penalised(cutoff, 2) if cutoff else outcome.costs

    @property
    def gain(self) -> float:
        """Return the factor by which PAR2 falls, or the amount by which the score improves."""
        base, ours = self.costs("default").mean(), self.costs("portfolio").mean()
        return float(base / ours if self.scenario.cutoff else base - ours)

    @property
    def interval(self) -> tuple[float, float] | None:
        base, ours = self.costs("default"), self.costs("portfolio")
        ends = mean_interval(base - ours, self.sets)
        if not (ends and self.scenario.cutoff):
            return ends
        saved = gap_interval(base, 0 * base, ours, self.sets)
        return saved and (1 / (1 - saved[0]), 1 / (1 - saved[1]))


@dataclass(frozen=True, eq=False)
class Split:
    scenario: Scenario
    searched: Array
    """This marks the instances that the search has seen, and their copies."""
    sets: Array
    settings: Settings

    @classmethod
    def of(
        cls, scenario: Scenario, digests: Sequence[str], seen: Collection[str], settings: Settings
    ) -> "Split":
        sets = copy_sets(scenario, digests)
        searched = np.isin(sets, sets[[digest in seen for digest in digests]])
        return cls(scenario, searched if searched.any() else ~searched, sets, settings)

    @property
    def training(self) -> Scenario:
        return self.scenario.take(np.flatnonzero(self.searched))

    @property
    def is_whole(self) -> bool:
        return bool((self.scenario.statuses != Status.NOT_RUN).all())

    def best(self, solvers: Sequence[str]) -> str:
        return solvers[int(self.training.with_solvers(solvers).runs.charged.mean(0).argmin())]

    def held_out(self, default: str, members: Sequence[str]) -> HeldOut:
        testing = self.scenario.take(np.flatnonzero(~self.searched))
        names = {"default": default, "best_single": self.best(members)}
        outcomes = {role: _alone(testing, name) for role, name in names.items()}
        selector = fitted(self.training, members, self.settings)
        outcomes["portfolio"] = score_saved(selector, testing, True, 1).tested.final
        _, sets = np.unique(self.sets[~self.searched], return_inverse=True)
        return HeldOut(testing, names, outcomes, sets)

    def is_gain(self, held_out: HeldOut, members: Sequence[str]) -> bool:
        """Where the held-out instances are too few to rule out luck, all are cross-validated."""
        default, ours = held_out.names["default"], held_out.outcomes["portfolio"]
        if held_out.costs("portfolio").sum() >= held_out.costs("default").sum():
            return False
        if len(set(self.sets)) < LEAST_JUDGED or _is_better(held_out.scenario, default, ours):
            return True
        ours, team = _alone(self.scenario, members[0]), self.scenario.with_solvers(sorted(members))
        if len(members) > 1:
            ours = cross_validate(team, self.settings, folds=FOLDS, workers=Workers(1)).final
        return _is_better(self.scenario, default, ours)
