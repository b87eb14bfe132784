"""Cross-validation: scoring settings on instances that each fit has not seen."""

from collections.abc import Sequence

from corras_cli.core.copies import find_copies
from corras_cli.core.settings import Settings
from corras_cli.errors import require_count
from corras_cli.evaluation.evaluated import Evaluation
from corras_cli.evaluation.parts import Part, part_of, trained_teams
from corras_cli.evaluation.scoring import Depth, score_selector
from corras_cli.evaluation.splits import Split, make_splits
from corras_cli.evaluation.workload import run_folds
from corras_cli.parallel import Workers
from corras_cli.scenario import Scenario
from corras_cli.selection.fitting import check_settings, chosen_steps, fit_models
from corras_cli.selection.selector import Selector


def _test_split(
    scenario: Scenario, split: Split, settings: Settings, cores: int, depth: Depth
) -> Part:
    settings, training = split.seeded(settings), scenario.take(split.training)
    (model,) = fit_models(training, settings, [settings.lambda_], remembering=depth == "decisions")
    selector, costs = Selector.of(model), scenario.runs.charged[split.training]
    teams = trained_teams(costs, costs.mean(0), min(cores, settings.keep or cores))
    tested = score_selector(selector, scenario, split.testing, depth, cores)
    return part_of(tested, selector, teams, scenario, cores)


def run_splits(
    scenario: Scenario,
    splits: Sequence[Split],
    settings: Settings,
    cores: int,
    workers: Workers | None,
    depth: Depth = "plans",
) -> tuple[Part, ...]:
    """Fit on each split's training part, and score that fit on the rest."""
    tasks = [(scenario, split, settings, cores, depth) for split in splits]
    results = dict(run_folds(workers or Workers(), _test_split, tasks))
    return tuple(results[number] for number in range(len(tasks)))


def _fit_uses_features(scenario: Scenario, settings: Settings, parts: Sequence[Part]) -> bool:
    """Say whether a fit on all of the data would. It is made only if the folds disagree."""
    if len({part.uses_features for part in parts}) == 1:
        return parts[0].uses_features
    (model,) = fit_models(scenario, settings, [settings.lambda_], remembering=False)
    return bool(model.features)


def cross_validate(
    scenario: Scenario,
    settings: Settings | None = None,
    *,
    folds: int | None = None,
    repeats: int = 1,
    cores: int = 1,
    workers: Workers | None = None,
    keep_decisions: bool = False,
) -> Evaluation:
    """Score the settings, with plans for this many cores. Repeats take the next seeds."""
    settings = settings or Settings()
    require_count("cores", cores)
    check_settings([settings])
    chosen_steps(scenario, settings)
    copies = find_copies(scenario.features.values, scenario.runs)
    splits = make_splits(scenario, copies, folds, repeats, settings.seed)
    depth: Depth = "decisions" if keep_decisions else "plans"
    parts = run_splits(scenario, splits, settings, cores, workers, depth)
    paying = settings.counts_costs and scenario.has_feature_costs
    featured = _fit_uses_features(scenario, settings, parts)
    return Evaluation(scenario, settings, parts, paying, cores, copies, featured, splits)
