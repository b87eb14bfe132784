"""From a scenario and settings to fitted models."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from corras_cli import __version__
from corras_cli.core.arrays import Array
from corras_cli.core.decide.familiarity import Familiarity
from corras_cli.core.decide.teams import best_team
from corras_cli.core.learn.pipeline import fit_policies
from corras_cli.core.learn.training import Trained, TrainingData
from corras_cli.core.models import MODELS
from corras_cli.core.models.losses import RANKING_LOSSES
from corras_cli.core.settings import Settings
from corras_cli.errors import SettingError, listed
from corras_cli.scenario import Extractor, Features, Scenario, Status
from corras_cli.selection.decision import Terms
from corras_cli.selection.fingerprints import Fingerprints
from corras_cli.selection.model import Model


def _require_known(setting: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise SettingError(setting, f"{value} is unknown. Use one of {', '.join(known)}.")


def _options_read(settings: Settings) -> set[str]:
    options = set(MODELS[settings.model].options)
    return options if settings.loss == "hinge" else options - {"epsilon"}


def check_settings(chosen: Sequence[Settings], given: Collection[str] = ()) -> None:
    """`given` names the options that the user typed; each must matter to one of the models."""
    for settings in chosen:
        _require_known("model", settings.model, MODELS)
        _require_known("loss", settings.loss, RANKING_LOSSES)
    read = {name for settings in chosen for name in _options_read(settings)}
    for name in given:
        users = [model for model, kind in MODELS.items() if name in kind.options]
        if users and name not in read:
            models = ", ".join(dict.fromkeys(settings.model for settings in chosen))
            loss = " --loss hinge" if name == "epsilon" else ""
            raise SettingError(
                name,
                f"has no effect with the {models} model as chosen. Leave it out, or use --model "
                f"{'|'.join(users)}{loss}.",
            )


def chosen_steps(scenario: Scenario, settings: Settings) -> Array | None:
    """Mark the steps that the settings name, and those they require. `auto` gives None."""
    if settings.steps == "auto":
        return None
    known = [step.name for step in scenario.steps]
    presets = {"all": known, "default": [step.name for step in scenario.steps if step.default]}
    names = presets.get(settings.steps, [name.strip() for name in settings.steps.split(",")])
    if unknown := [name for name in names if name not in known]:
        raise SettingError(
            "steps",
            f"names {listed(unknown)}, but {scenario.name} has no feature step of that name. Use "
            f"auto, all, default, or some of its steps: {listed(known, 30)}.",
        )
    return scenario.step_arrays(False).with_required(scenario.step_mask(names))


def _wrong_shares(scenario: Scenario) -> dict[str, float]:
    wrong, right = ((scenario.statuses == one).sum((0, 2)) for one in (Status.WRONG, Status.OK))
    return {
        scenario.solvers[k]: float(wrong[k] / (wrong + right)[k]) for k in np.flatnonzero(wrong)
    }


def _extractor(features: Features) -> Extractor | None:
    # Imported here, so that cross-validation doesn't wait for the extractors.
    from corras_cli.features.kinds import recognise

    return features.extractor or recognise(features.names)


def _model(
    scenario: Scenario, terms: Terms, settings: Settings, trained: Trained, remembering: bool
) -> Model:
    """Wrap a trained policy as a model, which keeps only the features that the policy reads."""
    policy, used, features = trained.policy, np.flatnonzero(trained.importance), scenario.features
    if policy.encoder:
        # A column that the model never reads may be fed from any feature.
        source = np.minimum(np.searchsorted(used, policy.encoder.source), len(used) - 1)
        policy = replace(policy, encoder=replace(policy.encoder, source=source))
    names = tuple(features.names[place] for place in used)
    shares = trained.importance[used] / trained.importance.sum()
    known = scenario if remembering else scenario.take(np.arange(1))
    values = known.features.values[:, used]
    by_share = np.argsort(-shares, kind="stable")
    return Model(
        settings=settings,
        terms=terms,
        policy=policy,
        features=names,
        levels={name: levels for name, levels in features.levels.items() if name in names},
        extractor=_extractor(features) if remembering else None,
        importance={names[place]: float(shares[place]) for place in by_share},
        steps=tuple(step.name for step in compress(scenario.steps, trained.steps)),
        only_noise=trained.only_noise,
        wrong_share=_wrong_shares(known),
        seen=Fingerprints.of(known.instances, values, known.runs),
        familiarity=Familiarity.fit(values, shares, np.random.default_rng(settings.seed)),
        fitted_by=__version__,
        identities={s: own for s, own in scenario.identities.items() if s in scenario.solvers},
    )


def fit_models(
    scenario: Scenario,
    settings: Settings,
    lambdas: Sequence[float | str],
    threads: int = 1,
    remembering: bool = True,
) -> list[Model]:
    """Fit a model for each λ, doing their shared work once.

    A model that is only to be scored needn't be `remembering` which instances it has seen.
    """
    check_settings([settings])
    steps, offered = chosen_steps(scenario, settings), scenario.solvers
    if settings.keep:
        team = best_team(scenario.runs.charged, settings.keep)
        scenario = scenario.with_solvers([scenario.solvers[solver] for solver in sorted(team)])
    features = scenario.features
    text = frozenset(place for place, name in enumerate(features.names) if name in features.levels)
    arrays = scenario.step_arrays(settings.counts_costs)
    data = TrainingData(features.values, text, scenario.runs, arrays, scenario.groups)
    fits = fit_policies(data, steps, settings, lambdas, threads)
    best, worst = (scenario.measure.sign * bound for bound in scenario.runs.bounds)
    passed_over = tuple(sorted(set(offered) - set(scenario.solvers)))
    terms = Terms(scenario.solvers, scenario.measure, (best, worst), passed_over)
    return [_model(scenario, terms, settings, trained, remembering) for trained in fits]
