import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from samples import Sample, joined, renamed

from corras_cli import Settings, cross_validate
from corras_cli.cli.gates import Gates
from corras_cli.evaluation.baseline import StoredReport
from corras_cli.evaluation.report import summarise


def test_the_report_agrees_with_its_predictions(evaluate, sample, tmp_path):
    report = evaluate("--predictions", "p.jsonl").json
    decisions = list(map(json.loads, (tmp_path / "p.jsonl").read_text().splitlines()))
    assert sorted(decision["instance"] for decision in decisions) == sample.names
    assert {decision["fold"] for decision in decisions} == set(range(1, 11))
    penalised = np.where(sample.times < 100, sample.times, 1000)
    picks, schedules = [], []
    for decision in decisions:
        times = dict(zip(sample.solvers, penalised[int(decision["instance"][1:])], strict=True))
        picks.append(times[decision["ranking"][0]])
        clock, cost = 0, 1000
        for piece in decision["schedule"]:
            if times[piece["solver"]] <= piece["seconds"]:
                cost = min(cost, clock + times[piece["solver"]])
            clock += piece["seconds"]
        schedules.append(cost)
    single, virtual = penalised.mean(0).min(), penalised.min(1).mean()
    assert report["single_best"]["par10"] == pytest.approx(single)
    assert report["virtual_best"]["par10"] == pytest.approx(virtual)
    for policy, costs in (("top_pick", picks), ("schedule", schedules)):
        assert report[policy]["par10"] == pytest.approx(np.mean(costs))
        closed = (single - np.mean(costs)) / (single - virtual)
        assert report[policy]["gap_closed"] == pytest.approx(closed)
    assert sum(report["top_pick"]["picks"].values()) == report["instances"] == 120


def test_jobs_change_nothing_and_repeats_average_seeds(evaluate):
    first, second = (evaluate("--seed", seed).json for seed in (0, 1))
    assert evaluate("--jobs", 2).json == first != second
    mean = (first["kendall_tau"] + second["kendall_tau"]) / 2
    assert evaluate("--repeats", 2).json["kendall_tau"] == pytest.approx(mean)


@pytest.mark.parametrize("style", ["table", "markdown"])
def test_the_report_ends_with_the_advice(evaluate, style):
    assert evaluate("--format", style, "--folds", 2).out.splitlines()[-1].startswith("What to do: ")


def test_the_learning_curve_is_printed_and_drawn(evaluate, tmp_path):
    out = evaluate("--format", "table", "--folds", 2, "--learning-curve", "--plot", "plot.svg").out
    assert "Learning curve" in out
    assert "Learning curve" in (tmp_path / "plot.svg").read_text()


def test_gates_and_junit(evaluate, tmp_path):
    assert evaluate("--min-gap-closed", 0.5, "--max-par10", 200, "--min-tau", 0.3).code == 0
    result = evaluate("--max-par10", 1, "--min-tau", 0, "--policy", "schedule", "--junit", "j.xml")
    assert result.code == 1
    assert f"PAR10 is {result.json['schedule']['par10']:.6g}, and must be at most 1." in result.err
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert (suite.get("tests"), len(suite.findall("testcase/failure"))) == ("2", 1)


def test_an_undefined_measure_fails_its_gate_but_not_its_own_baseline(evaluate, sample, tmp_path):
    tied = replace(sample, times=np.ones((120, 3))).written(tmp_path)
    result = evaluate("--min-gap-closed", -5, data=tied)
    assert (result.code, result.json["top_pick"]["gap_closed"]) == (1, None)
    (tmp_path / "b.json").write_text(result.out)
    assert evaluate("--baseline", "b.json", data=tied).code == 0


def test_baselines(evaluate, sample, tmp_path):
    (tmp_path / "b.json").write_text(evaluate().out)
    gate = ("--baseline", "b.json")
    assert evaluate(*gate, "--tolerance", 0).code == 0
    blind = replace(sample, features=sample.features[::-1]).written(tmp_path / "blind")
    assert evaluate(*gate, data=blind).code == 1
    renamed = replace(sample, solvers=["left", "right", "new"]).written(tmp_path / "renamed")
    measures = [check["measure"] for check in evaluate(*gate, data=renamed).json["gates"]]
    assert ["PAR10" in measure for measure in measures] == [True, True]
    evaluate(*gate, data=Sample.make(prefix="j").written(tmp_path / "j")).refused("other instances")
    evaluate(*gate, "--cutoff", 50).refused("another cutoff")
    evaluate(*gate, "--folds", 3).refused("folds")
    evaluate("--baseline", sample.features_file).refused("not JSON")
    evaluate("--tolerance", 0.1).refused("--baseline")
    damaged = evaluate().json
    damaged["by_instance"]["schedule"] = None
    (tmp_path / "b.json").write_text(json.dumps(damaged))
    evaluate(*gate).refused("incomplete")


def test_a_baseline_gates_on_the_instances_that_both_have(evaluate, sample, tmp_path):
    (tmp_path / "b.json").write_text(evaluate().out)
    gate, new = ("--baseline", "b.json", "--tolerance", 0.1), Sample.make(60, 1, "new")
    grown = joined(sample, replace(new, times=np.full((60, 3), 100)))
    result = evaluate(*gate, data=grown.written(tmp_path / "grown"))
    assert result.code == 0
    assert "120 instances that both reports have: 60 are new" in result.json["notes"][0]
    blind = replace(grown, features=grown.features[::-1]).written(tmp_path / "blind")
    assert evaluate(*gate, data=blind).code == 1
    evaluate(*gate, "--cores", 2).refused("--cores")


@pytest.mark.parametrize("seed", range(4))
def test_new_folds_alone_do_not_fail_a_baseline(seed, tmp_path):
    rng, data = np.random.default_rng(seed), Sample.make(81, seed)
    data = replace(data, features=data.features + rng.normal(0, 0.2, data.features.shape))
    whole = data.written(tmp_path / "a").load()
    blind = replace(data, features=data.features[::-1]).written(tmp_path / "b").load()
    before, grown, broken = (
        summarise(cross_validate(scenario, Settings(trees=10), folds=4))
        for scenario in (whole.take(np.arange(80)), whole, blind)
    )
    baseline = StoredReport.of(before.to_json())
    assert all(check.passed for check in Gates().check(grown, baseline).checks)
    assert not all(check.passed for check in Gates().check(broken, baseline).checks)


def test_the_tau_of_a_smaller_team_is_not_held_against_a_baseline(evaluate, tmp_path):
    (tmp_path / "b.json").write_text(evaluate().out)
    for keep, gates in ((2, 2), (3, 3)):
        assert len(evaluate("--baseline", "b.json", "--keep", keep).json["gates"]) == gates


def test_a_released_baseline_that_copies_flattered_is_to_be_renewed(evaluate, sample, tmp_path):
    rows = np.arange(120) // 3
    data = replace(sample, times=sample.times[rows], features=sample.features[rows + 50])
    data = data.written(tmp_path)
    report = evaluate(data=data).json
    for key in ("copies", "cores", "time_unit", "by_instance"):
        del report[key]
    report["top_pick"]["par10"] = report["virtual_best"]["par10"]
    (tmp_path / "b.json").write_text(json.dumps(report))
    result = evaluate("--baseline", "b.json", data=data)
    assert result.code == 1
    assert "make a new baseline" in result.err


def test_a_saved_model_is_scored_on_what_it_has_not_seen(corras, sample, model, tmp_path):
    def evaluate(data, *options):
        return corras("evaluate", model, *data.arguments, "--format", "json", "-j", 1, *options)

    def extended(count):
        new = Sample.make(count, seed=5, prefix="new")
        return joined(renamed(sample), new).written(tmp_path / str(count))

    report = evaluate(extended(35), "--min-gap-closed", 0.5).json
    assert (report["protocol"], report["instances"]) == ("held-out", 35)
    evaluate(extended(29), "--min-tau", 0).refused("29 instances")
    fallback = evaluate(sample).json
    assert fallback["protocol"] == "cross-validation"
    assert "cross-validated" in fallback["notes"][0]
    evaluate(sample, "--min-tau", 0).refused("--include-seen")
    assert evaluate(sample, "--include-seen", "--min-tau", 0).json["protocol"] == "training"
    evaluate(sample, "--lambda", 1).refused("saved model")
    evaluate(sample, "--cutoff", 50).refused("cutoff 100")


def test_groups_stay_in_one_fold(evaluate, sample, tmp_path):
    names = [f"family{number % 6}/{name}" for number, name in enumerate(sample.names)]
    families = replace(sample, names=names).written(tmp_path)
    evaluate("--group-by", "directory", "--predictions", "p.jsonl", data=families)
    lines = map(json.loads, (tmp_path / "p.jsonl").read_text().splitlines())
    pairs = {(line["instance"].split("/")[0], line["fold"]) for line in lines}
    assert len(pairs) == len({fold for _, fold in pairs}) == 6
    evaluate("--group-by", "directory").refused("1 group")


def test_runtimes_without_features_give_a_fixed_schedule(corras, sample):
    data = sample.arguments[0], "--cutoff", 100
    report = corras("evaluate", *data, "-j", 1, "--format", "json").json
    assert report["schedule"]["gap_closed"] > 0.8 > 0.01 > report["top_pick"]["gap_closed"]
    assert corras("fit", *data).code == 0
    assert corras("select", "model.pkl", "--best").out == f"{report['single_best']['solver']}\n"
