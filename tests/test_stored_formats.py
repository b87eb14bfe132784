"""Files as each release wrote them. They must keep opening: never write them again."""

import json
import shutil
from itertools import product

import pytest
from samples import ROOT

from corras_cli import Selector
from corras_cli.evaluation import grid
from corras_cli.online import state as online
from corras_cli.portfolio.journal import Journal

FIXTURES = ROOT / "tests" / "fixtures"
EXPECTATIONS = "expected_seconds", "solve_probability"


@pytest.fixture(autouse=True)
def version_1(tmp_path):
    shutil.copytree(FIXTURES / "v1", tmp_path, dirs_exist_ok=True)


def assert_expectations(decisions, version, model):
    """They are those that the release printed. Picks and schedules follow the method."""
    then = json.loads((FIXTURES / f"{version}_expectations.json").read_text())[model]
    assert [decision["instance"] for decision in decisions] == list(then)
    for decision in decisions:
        for solver, expected in then[decision["instance"]].items():
            found = [decision["details"][solver][key] for key in EXPECTATIONS]
            assert found == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_a_model_keeps_its_extractor_and_unit(corras, tmp_path):
    shutil.copy(ROOT / "tests" / "features" / "fixtures" / "small.cnf", tmp_path)
    model = FIXTURES / "v2" / "cnf.pkl"
    assert_expectations(corras("select", model, "small.cnf", "--format", "json").json, "v2", "cnf")
    assert Selector.load(model).measure.unit == "ms"


@pytest.mark.parametrize(
    ("version", "model"),
    [
        *product(["v1", "v2"], ["forest", "linear", "quadratic", "neural"]),
        *product(["v3"], ["forest", "tree"]),
    ],
)
def test_models_expect_what_they_did_of_every_instance(corras, version, model):
    path = FIXTURES / version / f"{model}.pkl"
    asked = "select", path, "scenario", "--format", "json"
    assert_expectations(corras(*asked).json, version, model)
    for decision in corras(*asked, "--cores", 2).json:
        assert sum(piece["seconds"] for piece in decision["schedule"]) == pytest.approx(200)
        assert decision["familiar"]
    corras("evaluate", path, "scenario", "--min-tau", 0).refused("has 0 instances")


def test_a_baseline_still_gates(corras):
    options = "--paper", "--jobs", 1, "--baseline", "baseline.json"
    assert corras("evaluate", "scenario", *options).code == 0
    assert corras("evaluate", "scenario", *options, "--gamma", 1000).code == 1


def test_a_sweep_resumes_without_fitting(corras, monkeypatch):
    monkeypatch.delattr(grid, "fit_models")
    options = "--paper", "--lambda", "0,1", "--jobs", 1, "--resume", "sweep", "--format", "json"
    assert len(corras("sweep", "scenario", *options).json["results"]) == 2


def test_a_sweep_of_the_second_method_resumes_without_fitting(corras, monkeypatch, tmp_path):
    monkeypatch.delattr(grid, "fit_models")
    shutil.copytree(FIXTURES / "v3" / "sweep-by-0.2", tmp_path / "later")
    options = "--model", "linear", "--lambda", 0.5, "--folds", 2, "--jobs", 1, "--resume", "later"
    assert corras("sweep", "scenario", *options).code == 0


def test_online_state_keeps_its_costs_and_open_tickets(tmp_path):
    (ticket,) = online.read_state(tmp_path / "state.json").open_tickets
    state = online.update(tmp_path / "state.json", ticket, {"A": 2, "B": 10})
    assert (state.updates, state.totals) == (2, pytest.approx([0.03, 2]))


def test_run_records(tmp_path):
    (run,) = Journal(tmp_path).read().values()
    assert (run.code, run.wall, run.cpu) == (10, 1.5, 1.25)
