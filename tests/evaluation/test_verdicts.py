import json
from dataclasses import replace

import numpy as np
import pytest
from samples import Sample

from corras_cli import InputError, Settings, cross_validate
from corras_cli.evaluation.findings.leaks import leaks
from corras_cli.evaluation.report import summarise
from corras_cli.evaluation.scoring import Baselines
from corras_cli.scenario import Step

LINEAR = Settings("linear")


def noise(count=40, stored=1):
    """One of two solvers is quick, by lot."""
    rng = np.random.default_rng(1)
    first = rng.random(count) < 0.6
    times = np.where(np.c_[first, ~first], rng.uniform(1, 15, (count, 2)).round(2), 100)
    names = [f"p{number:02}_{copy}" for number in range(count) for copy in range(stored)]
    features = rng.random((count, 5)).round(3).repeat(stored, 0)
    return Sample(names, ["A", "B"], times.repeat(stored, 0), list("abcde"), features)


def test_real_signal_is_recommended(evaluate):
    assert set(evaluate().json["verdict"].values()) == {"better"}
    assert "`corras " in evaluate("--format", "table").out.splitlines()[-1]


@pytest.mark.parametrize("stored", [1, 3])
def test_on_noise_only_the_schedule_gains(corras, tmp_path, stored):
    command = "evaluate", *noise(stored=stored).written(tmp_path).arguments, "--trees", 10, "-j", 1
    report = corras(*command, "--format", "json").json
    assert report["verdict"] == {"top_pick": "unclear", "schedule": "better", "features": "unclear"}
    assert report["copies"] == {"instances": 120 * (stored > 1), "straddling": 0}
    assert "`corras run` with `--policy fixed`" in corras(*command).out.splitlines()[-1]


def test_the_luckiest_of_twins_is_not_what_verdicts_are_held_against(sample, tmp_path):
    times = np.random.default_rng(0).uniform(1, 99, (120, 10))
    twins = replace(sample, solvers=list("abcdefghij"), times=times).written(tmp_path).load()
    evaluation = cross_validate(twins, LINEAR)
    for fold in range(1, 11):
        held = evaluation.folds == fold
        expected = times[held, times[~held].mean(0).argmin()]
        assert evaluation.outcomes["trained_single_best"].costs[held] == pytest.approx(expected)
    assert evaluation.gap_closed(evaluation.top_pick) < 0
    assert evaluation.verdict["top_pick"] == "unclear"


def test_a_blind_pick_does_not_beat_a_solver_that_each_fold_chooses_wrongly(sample, tmp_path):
    left = np.arange(120) % 2 == 0
    scenario = replace(sample, times=np.where(np.c_[left, ~left, left & ~left], 5, 100))
    scenario = scenario.written(tmp_path).load()
    # Each fold has one kind of instance, so its training part favours the other solver.
    evaluation = cross_validate(replace(scenario, folds=np.arange(120)[None] % 10 + 1), LINEAR)
    trained = evaluation.outcomes["trained_single_best"]
    assert trained.solved.sum() == 0
    assert evaluation.compare(evaluation.top_pick, trained) == "better"
    assert evaluation.verdict["top_pick"] == "unclear"


def test_given_folds_stay_and_straddling_copies_are_counted(tmp_path):
    scenario = noise(stored=3).written(tmp_path).load()
    given = np.r_[np.arange(30) % 3, np.arange(90) // 3 % 3] + 1
    evaluation = cross_validate(replace(scenario, folds=given[None]), LINEAR)
    report = summarise(evaluation).to_json()
    assert (evaluation.folds == given).all()
    assert report["copies"] == {"instances": 120, "straddling": 30}
    assert "--folds 3" in report["notes"][0]


def test_a_copy_in_another_family_is_not_trained_on(tmp_path):
    scenario = noise(stored=2).written(tmp_path).load()
    families = np.random.default_rng(0).integers(8, size=80).astype(str)
    evaluation = cross_validate(replace(scenario, groups=families), Settings("quadratic", gamma=0))
    assert evaluation.gap_closed(evaluation.top_pick) < 0.3
    report = summarise(evaluation).to_json()
    assert sum(family["instances"] for family in report["families"]) == 80
    lost = [family["lost"] for family in report["families"]]
    assert lost == sorted(lost, reverse=True)
    assert sum(lost) / 80 == pytest.approx(sum(report["loss"].values()))


@pytest.mark.parametrize(
    ("reveal", "reason"),
    [
        (lambda times: times.argmin(1), "names the best solver"),
        (lambda times: np.log(times[:, 1]), "mirrors the time of right"),
        (lambda times: times.min(1), "mirrors the time of the best solver"),
    ],
)
def test_a_feature_that_gives_the_answer_away(evaluate, sample, tmp_path, reveal, reason):
    features = np.c_[sample.features[:, :2], reveal(sample.times)]
    data = replace(sample, features=features).written(tmp_path)
    assert evaluate("--folds", 2, data=data).json["leaks"] == [{"feature": "z", "reason": reason}]
    out = evaluate("--folds", 2, "--format", "table", data=data).out
    assert "What to do: unless 'z' can be known before solving" in out


@pytest.mark.parametrize(
    "encode",
    [
        lambda times: np.eye(4)[times.argmin(1)],
        lambda times: 1 - np.eye(4)[times.argmin(1)][:, :3],
        lambda times: np.eye(4)[times.argmin(1)][:, :1],
        lambda times: times.argsort(1).argsort(1)[:, :3],
    ],
    ids=["one-hot", "inverted, less one", "one column", "ranks"],
)
def test_a_label_with_a_column_per_solver(sample, tmp_path, encode):
    rng = np.random.default_rng(0)
    times = rng.uniform([1, 1, 1, 20], 90, (120, 4)).round()
    label, honest = encode(times), rng.integers(2, size=(120, 30))
    columns = [f"f{number}" for number in range(label.shape[1] + 30)]
    data = Sample(sample.names, list("abcd"), times, columns, np.c_[label, honest])
    scenario = data.written(tmp_path).load()
    expected = {f"f{k}": f"tells whether {'abcd'[k]} is best" for k in range(label.shape[1])}
    assert leaks(scenario, Baselines(scenario.runs)) == expected


def test_losses_agree_with_the_predictions_and_the_frame(evaluate, sample, tmp_path):
    report = evaluate("--predictions", "p.jsonl").json
    lines = list(map(json.loads, (tmp_path / "p.jsonl").read_text().splitlines()))
    frame = cross_validate(sample.load(), LINEAR).to_frame()
    assert list(frame.index) == sample.names
    for line in lines:
        actual = {solver: time or 1000 for solver, time in line["actual"].items()}
        assert list(actual.values()) == [
            t if t < 100 else 1000 for t in sample.times[int(line["instance"][1:])]
        ]
        assert line["regret"] == pytest.approx(actual[line["ranking"][0]] - actual[line["best"]])
        row = frame.loc[line["instance"]]
        assert (row.picked, row.best, row.fold) == (line["ranking"][0], line["best"], line["fold"])
        assert row.schedule_regret == pytest.approx(line["schedule_regret"])
    worst = max(lines, key=lambda line: line["regret"])
    assert list(report["losses"][0].values())[:4] == [
        worst["instance"],
        worst["ranking"][0],
        worst["best"],
        worst["regret"],
    ]
    assert report["loss"]["wrong_picks"] == pytest.approx(frame.regret.mean())
    assert report["leaks"] == []


def test_feature_costs_are_their_own_part_of_the_loss(sample):
    scenario = sample.load()
    step = Step("all", scenario.features.names, costs=np.full(120, 0.01))
    loss = summarise(cross_validate(replace(scenario, steps=(step,)), LINEAR)).to_json()["loss"]
    assert loss["feature_costs"] == pytest.approx(0.01, rel=0.1)


def test_two_cores_beside_the_best_fixed_pair(evaluate, sample):
    report = evaluate("--cores", 2, "--min-gap-closed", 0.5).json
    pair = np.where(sample.times < 100, sample.times, 1000)[:, :2].min(1).mean()
    assert (report["cores"], report["fixed_portfolio"]["solvers"]) == (2, ["left", "right"])
    assert report["fixed_portfolio"]["par10"] == pytest.approx(pair)
    out = evaluate("--cores", 2, "--format", "table").out
    assert "What to do: run left and right side by side" in out


def test_a_team_is_measured_against_all_solvers(evaluate):
    everyone, one = evaluate().json, evaluate("--keep", 1).json
    assert one["virtual_best"] == everyone["virtual_best"]
    assert one["top_pick"]["par10"] == pytest.approx(one["trained_single_best"]["par10"])


@pytest.mark.parametrize("cores", [1, 2])
def test_quality_scores(corras, sample, tmp_path, cores):
    command = "evaluate", *sample.arguments[:3], "--minimize", "--model", "linear", "--cores", cores
    (tmp_path / "b.json").write_text(corras(*command, "--format", "json").out)
    report = corras(*command, "--baseline", "b.json", "--html", "r.html", "--format", "json").json
    assert report["verdict"]["top_pick"] == "better"
    assert report["verdict"]["schedule"] == (None, "better")[cores - 1]
    assert [gate["passed"] for gate in report["gates"]] == [True] * (cores + 1)


@pytest.mark.parametrize("bad", [{"repeats": 0}, {"folds": 1}, {"folds": 2.5}, {"cores": 0}])
def test_bad_arguments(sample, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        cross_validate(sample.load(), **bad)
