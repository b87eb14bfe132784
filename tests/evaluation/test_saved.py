from dataclasses import replace

import numpy as np
import pytest
from samples import Sample, joined, renamed

from corras_cli import InputError, Selector, Settings, evaluate
from corras_cli.evaluation.unseen import new_instances

LINEAR = Settings("linear")


@pytest.fixture
def new_names(tmp_path):
    def find(training, data):
        selector = Selector.fit(training.written(tmp_path / "a").load(), LINEAR, 1)
        scenario = data.written(tmp_path / "b").load()
        return [scenario.instances[row] for row in new_instances(selector, scenario)]

    return find


@pytest.mark.parametrize("coarse", [False, True])
def test_an_unsolved_instance_with_known_features_is_new(new_names, coarse):
    old, new = Sample.make(), Sample.make(40, 1, "new")
    if coarse:
        old, new = (replace(one, features=one.features.round()) for one in (old, new))
    old.times[:5], new.times[:5], new.features[:5] = 100, 100, old.features[:5]
    assert new_names(old, new) == new.names
    assert new_names(old, joined(old, new)) == new.names
    assert len(new_names(old, joined(renamed(old), new))) == 40


def test_round_times_and_coarse_features_are_no_proof(new_names):
    old, new = (
        replace(one, features=one.features.round(), times=np.where(one.times < 20, 1, 100))
        for one in (Sample.make(), Sample.make(40, 1, "new"))
    )
    assert new_names(old, new) == new.names


def test_a_name_is_not_enough_and_a_new_measurement_is_not_new(new_names):
    old, other = Sample.make(), Sample.make(60, 1)
    assert new_names(old, other) == other.names
    assert new_names(old, replace(old, times=old.times[::-1])) == []
    faster = np.where(old.times < 100, old.times / 2, 100)
    assert new_names(old, replace(old, times=faster, features=old.features * 1.01)) == []


def test_python_has_the_rules_of_the_command(sample, tmp_path):
    selector = Selector.fit(sample.load(), LINEAR, 1)
    assert evaluate(selector, sample.load()).protocol == "cross-validation"
    few = joined(sample, Sample.make(29, 1, "new")).written(tmp_path).load()
    assert "only 29 instances" in evaluate(selector, few).notes[-1]
    for scenario in (few, sample.load()):
        with pytest.raises(InputError, match="a gate needs 30"):
            evaluate(selector, scenario, gated=True)


def test_the_fixed_choices_come_from_the_training_data(sample, tmp_path):
    left = sample.features[:, 0] < 0.6
    selector = Selector.fit(sample.load().take(np.flatnonzero(left)), LINEAR, 1)
    evaluation = evaluate(selector, sample.load(), cores=2)
    costs = sample.load().runs.charged[~left]
    assert evaluation.outcomes["trained_single_best"].costs == pytest.approx(costs[:, 0])
    assert evaluation.baselines.solver == 1
    assert evaluation.outcomes["fixed_portfolio"].costs == pytest.approx(costs[:, :2].min(1))


def test_a_team_keeps_the_gap_of_all_solvers(sample, tmp_path):
    selector = Selector.fit(sample.load(), Settings("linear", keep=1), 1)
    new = Sample.make(40, 1, "new").written(tmp_path).load()
    assert evaluate(selector, new).baselines.virtual_best.mean == new.runs.charged.min(1).mean()


def test_other_time_units_are_converted_or_refused(sample, tmp_path):
    selector = Selector.fit(sample.load(time_unit="s"), LINEAR, 1)
    data = joined(renamed(sample), Sample.make(40, 1, "new")).written(tmp_path / "s")
    fine = replace(data, times=data.times * 1000, cutoff=100_000).written(tmp_path / "ms")
    seconds = evaluate(selector, data.load(time_unit="s"))
    milliseconds = evaluate(selector, fine.load(time_unit="ms"), keep_decisions=True)
    assert milliseconds.schedule.costs == pytest.approx(seconds.schedule.costs * 1000)
    slices = milliseconds.parts[0].tested.decisions[0].schedule
    assert sum(piece.seconds for piece in slices) == pytest.approx(100_000)
    with pytest.raises(InputError, match="cutoff 100 min"):
        evaluate(selector, data.load(time_unit="min"))


def test_several_paths_with_and_without_a_model(corras, sample, model, tmp_path):
    new = Sample.make(40, 1, "new").written(tmp_path / "new")
    both = joined(sample, new).written(tmp_path / "both")
    data = sample.arguments[0], new.arguments[0], *both.arguments[1:], "--format", "json"
    assert corras("evaluate", *data, "--model", "linear").json["instances"] == 160
    assert corras("evaluate", model, *data).json["instances"] == 40
    corras("evaluate", *data, model).refused("model.pkl DATA")
    corras("evaluate", model).refused("model.pkl DATA")
