from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import Sample, write_csv

from corras_cli import (
    DataOptions,
    InputError,
    Selector,
    Settings,
    Workers,
    cross_validate,
    evaluate,
    load_scenario,
)
from corras_cli.core.models import MODELS
from corras_cli.evaluation.protocols import run_splits
from corras_cli.evaluation.splits import Split

LEFT, RIGHT = {"x": 0.1, "y": 0.5, "z": None}, {"x": 0.9, "y": 0.5, "z": 0.5}


def quick(model="forest", **settings):
    return Settings(model, **{"trees": 40, "learning_rate": 0.03, "max_epochs": 100} | settings)


def fit(scenario, **settings):
    return Selector.fit(scenario, quick(**settings), jobs=1)


def rows_of(sample):
    return [dict(zip(sample.feature_names, row, strict=True)) for row in sample.features.tolist()]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("lambda_", [0, 1, "auto"])
def test_each_model_learns_the_rule_and_is_the_same_once_saved(sample, tmp_path, model, lambda_):
    selector = fit(sample.load(), model=model, lambda_=lambda_)
    assert (selector.rank(LEFT)[0], selector.rank(RIGHT)[0]) == ("left", "right")
    assert next(iter(selector.importance)) == "x"
    selector.save(tmp_path / "model.pkl")
    loaded = Selector.load(tmp_path / "model.pkl")
    assert loaded.decide_all(rows_of(sample)) == selector.decide_all(rows_of(sample))


def test_a_decision_is_consistent_and_the_same_alone_as_in_a_batch(sample, model):
    selector, rows = Selector.load(model), rows_of(sample)[:30]
    for row, decision in zip(rows, selector.decide_all(rows), strict=True):
        alone = selector.decide(row)
        assert (alone.ranking, alone.schedule) == (decision.ranking, decision.schedule)
        assert sum(piece.seconds for piece in decision.schedule) == pytest.approx(100)
        scores = [decision.details[solver]["score"] for solver in decision.ranking]
        assert scores == sorted(scores)
    details = selector.decide(LEFT).details
    assert details["left"]["solve_probability"] > 0.9 > 0.4 > details["right"]["solve_probability"]
    assert details["left"]["expected_seconds"] < 15


@pytest.mark.parametrize("model", ["forest", "linear"])
def test_order_unit_and_cores_change_nothing(sample, tmp_path, model):
    order = np.random.default_rng(0).permutation(len(sample.names))
    other = Sample(
        [sample.names[row] for row in order],
        sample.solvers[::-1],
        sample.times[order, ::-1] * 1024,
        sample.feature_names[::-1],
        sample.features[order, ::-1],
        cutoff=102_400,
    ).written(tmp_path)
    ours = fit(sample.load(), model=model).decide_all(rows_of(sample))
    theirs = Selector.fit(other.load(), quick(model), jobs=2).decide_all(rows_of(sample))
    assert [decision.ranking for decision in ours] == [decision.ranking for decision in theirs]


@pytest.mark.parametrize("model", MODELS)
def test_noise_gives_no_tau(tmp_path, model):
    noise = replace(Sample.make(400), times=np.random.default_rng(1).uniform(1, 80, (400, 3)))
    result = cross_validate(
        noise.written(tmp_path).load(), quick(model), folds=4, workers=Workers(1)
    )
    assert abs(result.kendall_tau) < 0.1


def test_nothing_learned_sees_the_test_fold(sample):
    scenario, training, testing = sample.load(), np.arange(90), np.arange(90, 120)
    measured, values = scenario.measured.copy(), scenario.features.values.copy()
    measured[testing], values[100:] = measured[testing, ::-1], 1e9
    changed = replace(
        scenario, measured=measured, features=replace(scenario.features, values=values)
    )
    split = Split(0, np.isin(np.arange(120), testing), 1, training)
    before, after = (
        run_splits(data, [split], quick(lambda_="auto"), 1, Workers(1), "decisions")[0].tested
        for data in (scenario, changed)
    )
    assert before.decisions[:10] == after.decisions[:10]


@pytest.mark.parametrize("model", ["forest", "linear"])
def test_a_sparse_solver_is_picked_where_it_wins_and_a_poor_one_is_not(tmp_path, model):
    sample, rng = Sample.make(400), np.random.default_rng(2)
    good = np.where(sample.features[:, 0] < 0.5, 0.3, 100)
    added = np.column_stack([good, rng.uniform(30, 130, 400)])
    added[rng.random(added.shape) > 0.3] = np.nan
    times, solvers = np.hstack([sample.times, added]), [*sample.solvers, "good", "poor"]
    selector = fit(
        replace(sample, times=times, solvers=solvers).written(tmp_path).load(), model=model
    )
    new = Sample.make(200, seed=9)
    picks = np.array([decision.best for decision in selector.decide_all(rows_of(new))])
    assert (picks[new.features[:, 0] < 0.4] == "good").mean() > 0.9
    assert (picks[new.features[:, 0] > 0.6] == "right").all()
    assert "poor" not in picks


def with_costs(sample, directory, **costs):
    rows = sample.rows(costs, np.tile(list(costs.values()), (len(sample.names), 1)))
    return sample.load(feature_costs=write_csv(directory / "costs.csv", rows))


def test_a_dear_and_useless_step_is_dropped(sample, tmp_path):
    scenario = with_costs(sample, tmp_path, x=0.5, y=0.001, z=30)
    selector = fit(scenario)
    assert "x" in selector.steps
    assert "z" not in selector.steps + selector.features
    assert fit(scenario, steps="all").features == fit(scenario, feature_costs=False).features
    assert fit(scenario, steps="x").features == ("x",)


def test_features_that_cost_more_than_they_save_are_not_computed(sample, tmp_path):
    selector = fit(with_costs(sample, tmp_path, everything=95))
    assert selector.features == selector.steps == ()
    assert len(selector.schedule({})) > 1


def test_feature_costs_are_paid_and_early_slices_avoid_them(sample, tmp_path):
    scenario = with_costs(sample, tmp_path, everything=40)
    selector = fit(scenario, steps="all")
    paid = evaluate(selector, scenario, include_seen=True)
    free = evaluate(selector, scenario, include_seen=True, feature_costs=False)
    assert paid.top_pick.mean == pytest.approx(free.top_pick.mean + 40)
    assert paid.schedule.mean < 20
    slices = selector.schedule(LEFT)
    assert [piece for piece in slices if piece.before_features] == selector.presolve() != []
    assert sum(piece.seconds for piece in slices) == pytest.approx(100)


def test_text_features_and_quality_scores(sample, tmp_path):
    kinds = np.where(sample.features[:, :1] < 0.5, "small", "large")
    write_csv(tmp_path / "features.csv", sample.rows(["kind"], kinds))
    write_csv(tmp_path / "scores.csv", sample.rows(sample.solvers, 1000 - sample.times))
    options = DataOptions(tmp_path / "features.csv", maximize=True)
    selector = fit(load_scenario(tmp_path / "scores.csv", options))
    decision = selector.decide({"kind": "large"})
    assert (decision.best, decision.schedule) == ("right", None)
    assert decision.details["right"]["expected_quality"] == pytest.approx(997, abs=1)
    assert selector.rank({"kind": "small"})[0] == "left"
    assert len(selector.rank({"kind": "never seen"})) == 3


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize("count", [1, 2, 15])
def test_odd_data_gives_finite_answers(tmp_path, model, paper, count):
    sample = Sample.make(count)
    odd = np.resize([0, np.inf, np.nan, 3e38, -np.inf, -512, 1e-300], (count, 3))
    features = np.hstack([odd, np.full((count, 2), [7, np.nan])])
    times = np.resize([0, 100, 0, 100, 100, 100, 0], (count, 3)).astype(float)
    sample = replace(sample, features=features, feature_names=list("abcde"), times=times)
    selector = fit(
        sample.written(tmp_path).load(), model=model, paper=paper and MODELS[model].has_loss
    )
    assert not {"d", "e"} & set(selector.features)
    for decision in selector.decide_all([*rows_of(sample), dict.fromkeys("abc", -3e38)]):
        assert np.isfinite([list(own.values()) for own in decision.details.values()]).all()


def test_new_instances_of_the_same_kind_are_familiar_and_odd_ones_are_not(model):
    selector, new = Selector.load(model), Sample.make(300, seed=5)
    frame = pd.DataFrame(new.features, new.names, new.feature_names)
    decisions = selector.decide_all(frame)
    assert [decision.instance for decision in decisions] == new.names
    assert np.mean([decision.familiar for decision in decisions]) > 0.9
    for odd in (dict.fromkeys("xyz", 1e12), dict.fromkeys("xyz", "NA"), LEFT | {"y": -1e12}):
        assert not selector.decide(odd).familiar


@pytest.mark.parametrize(
    "call",
    [
        lambda selector: selector.decide(LEFT, cores=0),
        lambda selector: selector.decide(LEFT, cores=1.5),
        lambda selector: selector.decide(LEFT, elapsed="soon"),
        lambda selector: selector.decide([0.1, 0.5, 0.5]),
        lambda selector: selector.decide(__file__),
        lambda selector: selector.decide_all(LEFT),
        lambda selector: Settings(trees=2.5),
        lambda selector: Settings(keep=0),
        lambda selector: Settings(seed=None),
    ],
)
def test_bad_arguments_are_input_errors(model, call):
    with pytest.raises(InputError):
        call(Selector.load(model))
