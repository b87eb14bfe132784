"""Two solvers, models or tables of picks, compared on the same instances."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.copies import find_copies
from corras_cli.core.decide.policy import PolicyName
from corras_cli.core.metrics import (
    LEAST_WITNESSES,
    NEGLIGIBLE,
    Verdict,
    excess,
    mean_interval,
    paired_verdict,
    shifted_geometric_mean,
    verdict,
)
from corras_cli.errors import InputError, SettingError, counted, require_count
from corras_cli.evaluation.contestants import Contestant, Given, of_model, of_picks, resolve
from corras_cli.evaluation.records import Record, figures
from corras_cli.evaluation.saved import LEAST_NEW_INSTANCES
from corras_cli.evaluation.scoring import MOST_NOT_RUN, Outcome, sample_units
from corras_cli.scenario import Scenario
from corras_cli.selection.selector import Selector

DEFAULT_SHIFT = 1.0
LEAST_FAMILIES = 4
"""With fewer, even all of them on one side may be chance, so no verdict is ever clear."""


def time_measures(outcome: Outcome, cutoff: float, shift: float = DEFAULT_SHIFT) -> Record:
    """Return PAR2, and the shifted geometric mean, in which a failure counts as the cutoff."""
    return {
        "par2": float(outcome.penalised(cutoff, 2).mean()),
        "shifted_geometric_mean": shifted_geometric_mean(outcome.penalised(cutoff, 1), shift),
    }


@dataclass(frozen=True)
class Speedup:
    """The geometric mean of the base's time over the new one's, so above 1 is faster."""

    factor: float
    interval: tuple[float, float] | None
    verdict: Verdict


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    scenario: Scenario
    """The instances that were compared."""
    names: tuple[str, str]
    base: Outcome
    new: Outcome
    shift: float
    notes: tuple[str, ...]
    has_selector: bool = True
    """A selector gives up speed on easy instances for PAR10, so a clear gain in that decides."""

    def __repr__(self) -> str:
        return f"<Comparison of {self.names[1]} with {self.names[0]}: {self.verdict}>"

    @cached_property
    def units(self) -> Array:
        scenario = self.scenario
        return sample_units(scenario, find_copies(scenario.features.values, scenario.runs))

    @cached_property
    def solvable(self) -> Array:
        """Mark the instances that either solves. The others can't tell the two apart."""
        return np.asarray(self.base.solved + self.new.solved > 0)

    @cached_property
    def cost_verdict(self) -> Verdict:
        """Apply the paired test to the penalised times, or on the scores."""
        base, new = self.base.costs, self.new.costs
        if self.scenario.measure.timed:
            return verdict(new, base, np.where(self.solvable, 0, base), self.units)
        return verdict(new, base, np.full(len(base), self.scenario.runs.bounds[0]), self.units)

    @cached_property
    def times(self) -> Array:
        """Return 2 × N times, with the cutoff for a failure, and the least other time for 0."""
        cutoff = self.scenario.measure.require_cutoff("A speed-up")
        times = np.array([one.penalised(cutoff, 1) for one in (self.base, self.new)])
        return np.asarray(np.maximum(times, times[times > 0].min(initial=cutoff)))

    @cached_property
    def speedup(self) -> Speedup | None:
        """Apply the paired test to the log times, unless there are none or nothing was solved."""
        if not (self.scenario.measure.timed and self.solvable.any()):
            return None
        base, new = self.times[:, self.solvable]
        gains, units = np.log1p(excess(base, new) / new), self.units[self.solvable]
        ends = mean_interval(gains, units)
        interval = None if ends is None else (math.exp(ends[0]), math.exp(ends[1]))
        found = paired_verdict(gains, units, NEGLIGIBLE * len(gains))
        return Speedup(math.exp(gains.mean()), interval, found)

    @property
    def verdict(self) -> Verdict:
        """Say how the new one stands to the base. A clear loss in either test makes it worse.

        Each test calls a twin worse once in forty times, so together about once in twenty.
        """
        speed = self.speedup.verdict if self.speedup else "unclear"
        if self.cost_verdict == "worse" or (self.cost_verdict == "better" and self.has_selector):
            return self.cost_verdict
        if speed == "worse" or (speed == "better" and self.new.mean <= self.base.mean):
            return speed
        return self.cost_verdict

    def _solved_more(self, ours: Outcome, theirs: Outcome) -> list[str]:
        rows = np.flatnonzero(excess(ours.solved, theirs.solved) > 0)
        return [self.scenario.instances[row] for row in rows]

    @property
    def gained(self) -> list[str]:
        """The instances that only the new one solves, or solves in more of its repetitions."""
        return self._solved_more(self.new, self.base)

    @property
    def lost(self) -> list[str]:
        return self._solved_more(self.base, self.new)

    def _side(self, name: str, outcome: Outcome) -> Record:
        cutoff = self.scenario.cutoff
        further = time_measures(outcome, cutoff, self.shift) if cutoff else {}
        return {"name": name, **figures(self.scenario, outcome), **further}

    def to_json(self) -> Record:
        scenario, speedup = self.scenario, self.speedup
        return {
            "scenario": scenario.name,
            "instances": len(scenario.instances),
            "cutoff": scenario.cutoff,
            "time_unit": scenario.measure.unit,
            "maximize": scenario.maximize,
            "shift": self.shift if scenario.cutoff else None,
            "base": self._side(self.names[0], self.base),
            "new": self._side(self.names[1], self.new),
            "verdict": self.verdict,
            "tests": {
                scenario.measure.key: self.cost_verdict,
                "speed": speedup and speedup.verdict,
            },
            "speedup": speedup and speedup.factor,
            "speedup_interval": speedup and speedup.interval,
            "gained": self.gained,
            "lost": self.lost,
            "notes": list(self.notes),
        }


def _shared_rows(sides: Sequence[Contestant], count: int) -> tuple[Array, list[str]]:
    """Return the instances on which both sides can be judged, and notes on the others."""
    usable, notes = np.ones(count, bool), []
    for side in sides:
        for reason, unusable in side.unusable.items():
            if dropped := int((usable & unusable).sum()):
                notes.append(f"Left out {counted(dropped, 'instance')} on which {reason}.")
            usable &= ~unusable
    if not usable.any():
        raise InputError(f"No instance is left to compare on. {' '.join(notes)} Add runs of both.")
    return np.flatnonzero(usable), notes


def _require_enough(comparison: Comparison, sides: Sequence[Contestant], has_model: bool) -> None:
    """A gate must not pass only because it had too little to go on."""
    compared, seen = len(comparison.units), np.any([side.seen for side in sides], 0)
    least = max(LEAST_WITNESSES, min(LEAST_NEW_INSTANCES, len(seen)) if has_model else 0)
    if compared < least:
        raise InputError(
            f"A gate needs {least} instances, and {compared} can be compared. Add instances, or "
            f"leave out --fail-on-regression. {' '.join(comparison.notes)}".strip()
        )
    if (solvable := int(comparison.solvable.sum())) < LEAST_WITNESSES:
        raise InputError(
            f"A gate needs {LEAST_WITNESSES} instances that one of the two solves, and there are "
            f"{solvable}. Add instances, or raise the cutoff."
        )
    if compared < (1 - MOST_NOT_RUN) * (new := int((~seen).sum())):
        raise InputError(
            f"A gate can't pass on {compared:,} of {new:,} instances, as the others may be the "
            f"hard ones. {' '.join(comparison.notes)} Add what is missing, or remove the instances."
        )
    if comparison.units.max() + 1 < LEAST_FAMILIES:
        raise InputError(
            f"A gate needs {LEAST_FAMILIES} families or sets of copies, since each counts once. "
            "Add others, or leave out --group-by."
        )


def compare(
    scenario: Scenario,
    base: Given,
    new: Given,
    *,
    policy: str | None = None,
    cores: int = 1,
    shift: float | None = None,
    feature_costs: bool = True,
    gated: bool = False,
    encoding: str = "utf-8",
) -> Comparison:
    """Compare `new` with `base`. Each is a solver's name, a selector, picks, or a file of either.

    A model follows its schedule on this many cores, unless `policy` names another, and is judged
    only on instances that it has not seen. If the result is `gated`, too few are an error.
    """
    require_count("cores", cores)
    if shift is not None:
        scenario.measure.require_cutoff("--shift")
        if not 0 < shift < math.inf:
            raise SettingError("shift", f"must be above 0, not {shift!r}.")
    given = resolve(base, "base", scenario, encoding), resolve(new, "new", scenario, encoding)
    models = [side for _, side in given if isinstance(side, Selector)]
    if not models and (policy or cores > 1 or not feature_costs):
        raise InputError(
            "--policy, --cores and --no-feature-costs are for a model, and neither side is one. "
            "Leave them out."
        )
    sides = [
        of_model(name, side, scenario, policy or PolicyName.schedule, cores, feature_costs)
        if isinstance(side, Selector)
        else of_picks(name, side, scenario)
        for name, side in given
    ]
    rows, notes = _shared_rows(sides, len(scenario.instances))
    if feature_costs and scenario.has_feature_costs and any(model.features for model in models):
        notes.append("Only a model pays for its features; --no-feature-costs makes them free.")
    comparison = Comparison(
        scenario.take(rows),
        (given[0][0], given[1][0]),
        sides[0].outcome.take(rows),
        sides[1].outcome.take(rows),
        shift or DEFAULT_SHIFT,
        tuple(notes),
        has_selector=not (base in scenario.solvers and new in scenario.solvers),
    )
    if gated:
        _require_enough(comparison, sides, bool(models))
    return comparison
