import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
from samples import Sample, joined

from corras_cli import Selector, Settings, cross_validate, evaluate, load_scenario
from corras_cli.core.metrics import is_as_good
from corras_cli.evaluation.report import summarise
from corras_cli.report.advice import conclusion
from corras_cli.scenario import Status, Step

LINEAR = Settings("linear")


def with_timeouts(count):
    """Costs of 200 instances: near 10, but for the first few."""
    return np.where(np.arange(200) < count, 1000, 10 + np.arange(200) % 7)


@pytest.mark.parametrize(
    ("simpler", "elaborate", "as_good"), [(3, 0, False), (3, 3, True), (2, 3, False), (3, 12, True)]
)
def test_a_simpler_policy_has_to_be_shown_as_good(simpler, elaborate, as_good):
    least, units = np.ones(200), np.arange(200)
    assert is_as_good(with_timeouts(simpler), with_timeouts(elaborate), least, units) == as_good


def test_an_unclear_lead_is_not_given_up(public_data):
    evaluation = cross_validate(load_scenario(public_data / "aslib" / "MIP-2016"), cores=2)
    assert evaluation.verdict["features"] == "unclear"
    assert evaluation.advice == "schedule"


def test_the_report_fits_a_screen_and_ends_with_a_command(evaluate, sample, tmp_path):
    data = replace(sample, solvers=[name * 9 for name in sample.solvers]).written(tmp_path)
    for cores in (1, 2):
        lines = evaluate("--format", "table", "--cores", cores, data=data).out.splitlines()
        assert max(map(len, lines)) <= 80
        assert len(lines) <= 24
        assert sum("◀" in line for line in lines) == 1
        assert "`corras run" in " ".join(lines[-3:])
    assert "loses most" in evaluate("--format", "table", "--details").out
    evaluate("--details").refused("--details has no effect")


def test_features_that_cost_too_much_are_advised_against(model, tmp_path):
    scenario = Sample.make(60, 1, "new").written(tmp_path).load()
    step = Step("all", scenario.features.names, costs=np.full(60, 99.0))
    evaluation = evaluate(Selector.load(model), replace(scenario, steps=(step,)))
    assert evaluation.verdict["features"] == "worse"
    assert evaluation.advised == "fixed_schedule"
    evaluation = replace(evaluation, saved=None)
    assert "`corras run` with `--policy fixed`" in conclusion(summarise(evaluation))["What to do"]


@pytest.mark.parametrize("seed", range(3))
def test_the_advice_agrees_with_what_fit_saves(seed, tmp_path):
    data = Sample.make(60, seed)
    scenario = replace(data, features=data.features[::-1]).written(tmp_path).load()
    settings = Settings(trees=10)
    assert not Selector.fit(scenario, settings, 1).features
    assert cross_validate(scenario, settings, folds=4).advice == "fixed"


def test_one_solver_is_advised_by_a_command_that_names_it(sample, tmp_path):
    times = np.c_[np.full(120, 1.0), sample.times[:, 1:] + 1]
    data = replace(sample, solvers=["it's best", "b", "c"], times=times).written(tmp_path)
    evaluation = cross_validate(data.load(keep_name="it's best"), LINEAR, folds=3)
    assert (evaluation.advice, evaluation.advised_solvers) == ("fixed", ["it's best"])
    command = re.search("`(.*)`", conclusion(summarise(evaluation))["What to do"])[1]
    assert shlex.split(command.split("`")[-1]) == ["--policy", "fixed", "--only", "it's best"]


def test_a_selector_that_trails_one_solver_has_no_benefit_of_the_doubt(sample, tmp_path):
    selector = Selector.fit(sample.load(), LINEAR, 1)
    new = Sample.make(40, 1, "new")
    single = selector.decide(None).best
    times = np.tile(np.where(np.array(sample.solvers) == single, 0.05, 0.06), (40, 1))
    # The lead of the single best rests on one instance, so it is far from clear.
    times[1:] = 0.05
    evaluation = evaluate(selector, replace(new, times=times).written(tmp_path).load())
    assert (evaluation.advised, evaluation.advised_solvers) == ("fixed_portfolio", [single])


def test_no_gap_is_given_where_many_runs_were_not_made(corras, sample, tmp_path):
    observed = np.arange(120)[:, None] % 3 == np.arange(3)
    data = replace(sample, times=np.where(observed, sample.times, np.nan)).written(tmp_path)
    command = "evaluate", *data.arguments, "--missing", "not-run", "--model", "linear", "-j", 1
    result = corras(*command, "--format", "json", "--html", "r.html")
    report = result.json
    assert report["virtual_best"] == {"par10": None, "solved": None}
    assert report["schedule"]["gap_closed"] is report["top_pick"]["gap_closed_interval"] is None
    assert set(report["verdict"].values()) == {"unclear"}
    assert "67% of the runs were not made" in report["notes"][0]
    assert "perfect choice" not in corras(*command).out
    assert corras(*command, "--min-gap-closed", 0.1).code == 1
    (tmp_path / "b.json").write_text(result.out)
    assert corras(*command, "--baseline", "b.json").code == 0
    inspected = corras("inspect", *data.arguments, "--missing", "not-run").out
    assert "What selecting can gain is unknown" in inspected


def test_a_few_missing_runs_leave_the_gap_and_a_sparse_solver_leaves_the_verdicts(sample):
    def without_runs_of_slow(count):
        scenario = sample.load()
        scenario.statuses[:count, 2] = Status.NOT_RUN
        return cross_validate(scenario, LINEAR, folds=3)

    few, many = without_runs_of_slow(10), without_runs_of_slow(100)
    assert few.gap_closed(few.schedule) > 0.8
    assert many.gap_closed(many.schedule) is None
    assert many.verdict["schedule"] == "better"


def with_newcomer(data):
    quick = np.full(len(data.names), 0.5)
    return replace(data, solvers=[*data.solvers, "novel"], times=np.c_[data.times, quick])


def test_a_saved_model_on_strange_instances_with_a_new_solver(corras, model, tmp_path):
    new = with_newcomer(Sample.make(40, 1, "new"))
    data = replace(new, features=new.features + 50).written(tmp_path)
    command = "evaluate", model, *data.arguments, "--keep-name", "novel", "-j", 1
    report = corras(*command, "--format", "json").json
    assert (report["unfamiliar"], report["new_solvers"]) == (1, ["novel"])
    assert (report["advice"], report["refit"]["verdict"]) == ("refit", "better")
    assert report["refit"]["par10"] == pytest.approx(0.5)
    text = " ".join(corras(*command).out.split())
    assert all(words in text for words in ("40 of 40 instances are unfamiliar", "'novel'"))
    assert "What to do: fit again" in text


def test_more_of_the_same_needs_no_refit(sample, model, tmp_path):
    scenario = joined(sample, Sample.make(60, 1, "new")).written(tmp_path).load()
    evaluation = evaluate(Selector.load(model), scenario)
    assert evaluation.saved.unfamiliar < 0.25
    assert (evaluation.saved.new_solvers, evaluation.refit_verdict) == ((), "unclear")
    assert evaluation.advice != "refit"


def test_a_solver_added_on_the_training_instances_calls_for_a_refit(sample, tmp_path):
    selector = Selector.fit(sample.load(), replace(LINEAR, keep=2), 1)
    scenario = with_newcomer(sample).written(tmp_path).load(keep_name=["novel"])
    evaluation = evaluate(selector, scenario, folds=3)
    assert (evaluation.saved.new_solvers, evaluation.advice) == (("novel",), "refit")
    assert evaluation.scenario.solvers == ("left", "right", "slow")


def test_a_model_that_now_picks_wrongly_is_held_against_the_refit(corras, model, tmp_path):
    new = Sample.make(40, 1, "new")
    # One solver is now best everywhere, so a fixed choice is as good as the refit.
    new.times[:, :2] = np.sort(new.times[:, :2], 1)
    new.times[0, :2] = 100, 50
    report = corras("evaluate", model, *new.written(tmp_path).arguments, "--format", "json").json
    assert (report["advice"], report["refit"]["verdict"]) == ("refit", "better")


def test_the_gain_is_unknown_where_one_solver_was_observed(corras, sample, tmp_path):
    times = sample.times.copy()
    times[3:, :2] = np.nan
    data = replace(sample, times=times).written(tmp_path)
    shown = corras("evaluate", *data.arguments, "--missing", "not-run", "--folds", 2).out
    assert "Gain: unknown" in shown


def test_advice_that_trails_the_single_best_asks_for_more_instances(tmp_path):
    trailing = 0
    for seed in range(8):
        noise = np.random.default_rng(seed).uniform(1, 130, (6, 3)).clip(max=100).round(2)
        data = replace(Sample.make(6, seed), times=noise).written(tmp_path).load()
        evaluation = cross_validate(data, LINEAR, folds=3)
        report = summarise(evaluation)
        is_behind = report.figures[evaluation.advised].mean > report.figures["single_best"].mean
        if is_behind and not evaluation.advised_solvers:
            trailing += 1
            assert conclusion(report)["What to do"].startswith("measure more instances")
    assert trailing
