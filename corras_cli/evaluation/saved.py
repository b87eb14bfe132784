"""Scoring a saved model on the instances that are new to it, beside a new fit on them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.copies import find_copies
from corras_cli.core.folds import make_folds
from corras_cli.core.measure import PENALTY
from corras_cli.core.metrics import LEAST_WITNESSES
from corras_cli.core.settings import Settings
from corras_cli.errors import InputError, SettingError, counted, require_count
from corras_cli.evaluation.evaluated import Evaluation, SavedModel
from corras_cli.evaluation.parts import Part, part_of, trained_teams
from corras_cli.evaluation.protocols import cross_validate, run_splits
from corras_cli.evaluation.scoring import Depth, Outcome, columns_of, score_selector
from corras_cli.evaluation.splits import Split
from corras_cli.evaluation.unseen import new_instances
from corras_cli.parallel import Workers
from corras_cli.scenario import Scenario
from corras_cli.selection.fitting import chosen_steps
from corras_cli.selection.selector import Selector

LEAST_NEW_INSTANCES = 30
"""On fewer instances, a single timeout could decide a gate."""
REFIT_FOLDS = 5
"""More folds would give each fit only a few more instances, at twice the time."""


def score_saved(
    selector: Selector, scenario: Scenario, feature_costs: bool, cores: int, depth: Depth = "plans"
) -> Part:
    """Score the selector on all of the instances. Its teams come from the runs it remembers."""
    if scenario.measure.timed:
        # The policy reckons in shares of the cutoff, so this puts its answers in the data's unit.
        selector = replace(selector, terms=replace(selector.terms, measure=scenario.measure))
    rows, columns = np.arange(len(scenario.instances)), columns_of(selector, scenario)
    tested = score_selector(selector, scenario, rows, depth, cores, feature_costs)
    experience = selector.policy.experience
    costs = np.minimum(experience.values.astype(float), PENALTY)
    trained = trained_teams(costs, experience.means, cores)
    teams = {row: columns[list(team)].tolist() for row, team in trained.items()}
    return part_of(tested, selector, teams, scenario, cores)


def _refit(
    scenario: Scenario, rows: Array, settings: Settings, cores: int, workers: Workers | None
) -> Outcome | None:
    """Cross-validate a new fit on the `rows`, with the other instances in every training part.

    The result is None where the rows are too few to tell.
    """
    if len(rows) < LEAST_WITNESSES:
        return None
    copies = find_copies(scenario.features.values, scenario.runs)
    groups = None if scenario.groups is None else scenario.groups[rows]
    folds = np.zeros(len(copies), int)
    folds[rows] = make_folds(len(rows), REFIT_FOLDS, settings.seed, groups, copies[rows])
    splits = [
        Split(0, folds, fold, np.flatnonzero(~np.isin(copies, copies[folds == fold])))
        for fold in np.unique(folds[rows]).tolist()
    ]
    if not all(split.training.size for split in splits):
        return None
    try:
        chosen_steps(scenario, settings)
    except SettingError:
        # The model's settings name feature steps that this data doesn't have.
        settings = replace(settings, steps="auto")
    costs, solved = np.empty((2, len(copies)))
    for part in run_splits(scenario, splits, settings, cores, workers):
        tested = part.tested
        costs[tested.rows], solved[tested.rows] = tested.final.costs, tested.final.solved
    return Outcome(costs[rows], solved[rows])


def _unfamiliar_share(selector: Selector, scenario: Scenario) -> float:
    values = scenario.features.aligned(selector.features, selector.levels)
    parts = [selector.familiarity(values[rows]) for rows in selector.policy.batches(len(values))]
    return float((~np.concatenate(parts)).mean())


def _with_known_solvers(selector: Selector, scenario: Scenario) -> tuple[Scenario, tuple[str, ...]]:
    """Return the scenario without the solvers that are new to the model, and their names.

    Those that `--keep` passed over are not new, so a team's gap stays that of all of them.
    """
    if selector.terms.passed_over is None:
        return scenario, ()
    known = {*selector.solvers, *selector.terms.passed_over}
    new = tuple(solver for solver in scenario.solvers if solver not in known)
    return scenario.with_solvers([solver for solver in scenario.solvers if solver in known]), new


def _notes(seen: int, scored: int, include_seen: bool) -> Iterator[str]:
    if seen:
        fate = "included, so the figures flatter it" if include_seen else "left out"
        yield f"The model was trained on {seen:,} of the instances; they are {fate}."
    if scored < LEAST_NEW_INSTANCES:
        yield f"The figures rest on only {counted(scored, 'instance')}."


def evaluate(
    selector: Selector,
    scenario: Scenario,
    *,
    include_seen: bool = False,
    gated: bool = False,
    feature_costs: bool = True,
    cores: int = 1,
    keep_decisions: bool = False,
    folds: int | None = None,
    repeats: int = 1,
    workers: Workers | None = None,
) -> Evaluation:
    """Score a fitted selector on the instances that are new to it, or on all of them.

    Where none is new, its settings are cross-validated with `folds`, `repeats` and `workers`.
    If the result is `gated`, that is an error instead, and so are too few new instances: a gate
    never passes on what it wasn't asked to test.
    """
    require_count("cores", cores)
    require_count("repeats", repeats)
    new, count = new_instances(selector, scenario), len(scenario.instances)
    settings = replace(
        selector.settings, feature_costs=feature_costs and selector.settings.feature_costs
    )
    if gated and not include_seen and len(new) < min(LEAST_NEW_INSTANCES, count):
        raise InputError(
            f"{scenario.name} has {counted(len(new), 'instance')} that the model has not seen, and "
            f"a gate needs {LEAST_NEW_INSTANCES}. Gate the settings with `corras evaluate DATA`, "
            "give new instances, or score the training instances too with --include-seen."
        )
    known, new_solvers = _with_known_solvers(selector, scenario)
    if not (include_seen or new.size):
        validate = partial(
            cross_validate, settings=settings, folds=folds, repeats=repeats, cores=cores
        )
        evaluation = validate(known, workers=workers, keep_decisions=keep_decisions)
        # With the same instances, only new solvers can make a refit differ.
        refitted = validate(scenario, workers=workers).final if new_solvers else None
        cause = "The model has seen all of the instances, so its settings were cross-validated."
        saved = SavedModel(_unfamiliar_share(selector, known), new_solvers, lambda: refitted)
        return replace(evaluation, notes=(cause,), saved=saved)
    if folds is not None or repeats > 1 or (workers and workers.scheduler):
        raise InputError(
            "--folds, --repeats and --scheduler are for cross-validation. Leave them, or the saved "
            "model, out."
        )
    scored = known if include_seen else known.take(new)
    flattered = include_seen and len(new) < count
    # On instances that the model has seen, no refit could be compared with it fairly.
    refit = partial(_refit, scenario, new[:0] if flattered else new, settings, cores, workers)
    depth: Depth = "decisions" if keep_decisions else "plans"
    return Evaluation(
        scored,
        selector.settings,
        [score_saved(selector, scored, feature_costs, cores, depth)],
        feature_costs_counted=settings.counts_costs and scenario.has_feature_costs,
        cores=cores,
        copies=find_copies(scored.features.values, scored.runs),
        uses_features=bool(selector.features),
        protocol="training" if flattered else "held-out",
        notes=tuple(_notes(count - len(new), len(scored.instances), include_seen)),
        saved=SavedModel(_unfamiliar_share(selector, scored), new_solvers, refit),
    )
