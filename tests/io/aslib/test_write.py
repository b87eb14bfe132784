from dataclasses import replace

import arff
import numpy as np
import pytest
import yaml

from corras_cli import DataOptions, InputError, load_scenario
from corras_cli.core.measure import Measure
from corras_cli.io.aslib.write import aslib_files, export_aslib
from corras_cli.scenario import Extractor, Features, Scenario, Status, Step

NAN, INF = np.nan, np.inf
OK, TIMEOUT, WRONG, NOT_RUN = Status.OK, Status.TIMEOUT, Status.WRONG, Status.NOT_RUN
NAMES = ("colour", "gappy", "größe", "huge", "repetition")
VALUES = [[0, 1, 5, INF, 1], [1, NAN, 6, -INF, 2], [NAN] * 5]
AWKWARD = Scenario(
    "awkward",
    ("a b", "it's 5%", "z"),
    ("-O3", "no"),
    np.array([[1, NAN], [0.5, 2], [NAN, 3]])[..., None],
    np.array([[OK, TIMEOUT], [WRONG, OK], [NOT_RUN, OK]], np.int8)[..., None],
    Features(NAMES, np.array(VALUES), {"colour": ("blue", "red")}, Extractor("cnf", 1)),
    Measure(10.0, unit="ms"),
    (Step("all", NAMES, costs=np.array([1, 2, 4.0]), statuses=np.array(["ok", "ok", "timeout"])),),
    folds=np.array([[1, 2, 1], [2, 1, 1]]),
    feature_cutoff=4.0,
)
SCORES = replace(AWKWARD, measure=Measure(None, maximize=True), steps=())
BARE = replace(AWKWARD, features=Features((), np.empty((3, 0))), steps=(), feature_cutoff=None)
EACH = pytest.mark.parametrize("scenario", [AWKWARD, SCORES, BARE], ids=["times", "scores", "bare"])


@EACH
def test_an_export_reads_back_as_it_was(tmp_path, scenario):
    export_aslib(scenario, tmp_path / "out")
    back = load_scenario(tmp_path / "out")
    assert (back.instances, back.solvers) == (scenario.instances, scenario.solvers)
    assert (back.measure, back.feature_cutoff) == (scenario.measure, scenario.feature_cutoff)
    np.testing.assert_equal(back.statuses, scenario.statuses)
    np.testing.assert_equal(back.runs.values, scenario.runs.values)
    np.testing.assert_equal(vars(back.features), vars(scenario.features))
    np.testing.assert_equal(back.folds, scenario.folds)
    for step, same in zip(scenario.steps, back.steps, strict=bool(scenario.steps)):
        assert (same.name, set(same.provides)) == (step.name, set(step.provides))
        np.testing.assert_equal([same.costs, same.statuses], [step.costs, step.statuses])


@EACH
def test_an_export_meets_the_demands_of_aslibs_tools(scenario):
    files = dict(aslib_files(scenario))
    description = yaml.safe_load(files["description.txt"])
    runs, values, statuses, folds = (
        arff.loads(files[f"{name}.arff"])
        for name in ("algorithm_runs", "feature_values", "feature_runstatus", "cv")
    )
    assert description["algorithm_cutoff_time"] > 3
    assert description["default_steps"]
    assert (len(runs["data"]), len(folds["data"])) == (6, 3)
    assert all(np.isfinite(row[3]) for row in runs["data"])
    assert {row[4] for row in runs["data"]} == {"ok", "timeout", "other"}
    names = [name for name, _ in values["attributes"]]
    assert names[2:] == description["features_deterministic"]
    assert all(name.isascii() for name in names)
    for cells, ended in zip(values["data"], statuses["data"], strict=True):
        assert all(cell is None or np.isfinite(cell) for cell in cells[2:])
        steps = zip(description["feature_steps"].values(), ended[2:], strict=True)
        lost = {name for step, status in steps if status != "ok" for name in step["provides"]}
        assert lost == {name for name, cell in zip(names, cells, strict=True) if cell is None}


def test_the_notes_say_what_was_written_instead(tmp_path):
    notes = export_aslib(SCORES, tmp_path / "out")
    for phrase in ("not made", "wrong answer", "has 0.5, the worst", "infinite", "is 4, above"):
        assert any(phrase in note for note in notes), phrase
    assert all(note in (tmp_path / "out" / "readme.txt").read_text() for note in notes)


def test_further_measures_can_be_fitted_on(tmp_path):
    objective = np.array([[7, 9], [1, NAN], [NAN, 8]])[..., None]
    cpu = AWKWARD.measured / 2
    extra = {"cpu_time": (cpu, AWKWARD.measure), "objective": (objective, Measure(None))}
    for name, text in aslib_files(AWKWARD, extra):
        (tmp_path / name).write_text(text)
    values = load_scenario(tmp_path, DataOptions(measure="objective")).runs.values[..., 0]
    np.testing.assert_equal(values, [[7, 9], [INF, INF], [NAN, 8]])
    values = load_scenario(tmp_path, DataOptions(measure="cpu_time")).runs.values[..., 0]
    np.testing.assert_equal(values, [[0.5, INF], [INF, 1], [NAN, 1.5]])
    with pytest.raises(InputError, match="times are in ms"):
        load_scenario(tmp_path, DataOptions(time_unit="s"))


def test_a_wrong_answer_can_be_given_another_status_as_in_a_table(tmp_path):
    export_aslib(AWKWARD, tmp_path / "out")
    assert load_scenario(tmp_path / "out").statuses[1, 0, 0] == WRONG
    restated = load_scenario(tmp_path / "out", DataOptions(not_run=("wrong",)))
    assert restated.statuses[1, 0, 0] == NOT_RUN


def test_a_run_that_was_filled_in_later_counts(tmp_path):
    export_aslib(AWKWARD, tmp_path / "out")
    path = tmp_path / "out" / "algorithm_runs.arff"
    path.write_text(path.read_text().replace("z,1,-O3,10.0,other", "z,1,-O3,4,ok"))
    assert load_scenario(tmp_path / "out").runs.observed[2, 0] == 4


def test_exported_folds_keep_copies_together(tmp_path):
    draw = np.random.default_rng(0)
    times = np.repeat(draw.uniform(1, 9, (30, 2, 1)), 3, axis=0)
    features = Features(tuple("abcde"), np.repeat(draw.random((30, 5)), 3, axis=0))
    names, statuses = tuple(f"p{n:02}" for n in range(90)), np.full(times.shape, OK, np.int8)
    scenario = Scenario("copies", names, ("a", "b"), times, statuses, features, Measure(10.0))
    export_aslib(scenario, tmp_path / "out")
    folds = load_scenario(tmp_path / "out").folds.reshape(30, 3)
    assert not np.ptp(folds, axis=1).any()
    assert len(np.unique(folds)) == 10
