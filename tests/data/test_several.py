from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from instance_samples import fill

from corras_cli import DataOptions, InputError, load_scenario
from corras_cli.io.aslib.write import export_aslib
from corras_cli.scenario import Step

NAN = np.nan
JANUARY = "instance,ash,elm\np,1.5,10\nq,10,2.5\n"


@pytest.fixture
def load(tmp_path):
    def load(files, **options):
        fill(tmp_path, files)
        paths, options = [tmp_path / name for name in files], DataOptions(cutoff=10, **options)
        scenario = load_scenario(paths, options)
        assert load_scenario(paths[::-1], options).digest() == scenario.digest()
        return scenario

    return load


@pytest.mark.parametrize("pattern", ["{}.csv", "{}/results.csv"])
def test_a_file_per_solver(load, pattern):
    texts = {"ash": "instance,time\np,1.5\nq,10\n", "elm": "file,time,status\nq,2,ok\np,1,crash\n"}
    scenario = load({pattern.format(name): text for name, text in texts.items()})
    assert scenario.solvers == ("ash", "elm")
    assert scenario.runs.observed.tolist() == [[1.5, 100], [100, 2]]


def test_a_file_per_solver_in_another_language(load):
    files = {"ash.csv": "Instanz,Zeit\np,1.5\nq,10\n", "elm.csv": "Instanz,Zeit\np,3\nq,2.5\n"}
    assert load(files).solvers == ("ash", "elm")


def solver_files(title, row):
    rows = {name: [f"p{n},{row(name, n)}\n" for n in range(8)] for name in ("ash", "elm")}
    return {f"{name}.csv": f"instance,time,{title}\n" + "".join(own) for name, own in rows.items()}


def test_a_file_of_nothing_but_failures_shows_beside_the_others(load):
    files = solver_files("gelöst", lambda name, n: f"{n}.5,1" if name == "ash" else "0.02,0")
    with pytest.raises(InputError, match=r"'gelöst': '1' \(8\), '0' \(8\)"):
        load(files)
    assert load(files, failed="gelöst=0").runs.solved.sum(0).tolist() == [8, 0]


def test_what_all_solvers_files_say_of_an_instance_is_no_question(load):
    files = solver_files("industriell", lambda name, n: f"{n}.{ord(name[0])},{n % 2}")
    assert load(files).runs.solved.all()


def test_a_problem_in_one_solvers_file_names_that_file(load):
    files = solver_files("x", lambda name, n: "bald,1" if (name, n) == ("elm", 2) else f"{n}.5,1")
    with pytest.raises(InputError, match=r"^\S*elm.csv: line 4"):
        load(files)


def test_runs_that_are_declared_not_made_are_no_gaps(load):
    files = {"ash.csv": "instance,time\np,1.5\nq,skip\n", "elm.csv": "instance,time\np,3\nq,2.5\n"}
    for missing in (None, "timeout"):
        observed = load(files, not_run="skip", missing=missing).runs.observed
        np.testing.assert_equal(observed, [[1.5, 3], [NAN, 2.5]])


def test_a_solvers_file_can_be_excluded(load):
    files = {f"{name}.csv": "instance,time\np,1.5\nq,10\n" for name in ("ash", "elm", "fir")}
    assert load(files, exclude="ash").solvers == ("elm", "fir")


def test_files_of_successes_only(load):
    files = {"ash.csv": "instance,time\np,1.5\n", "elm.csv": "instance,time\np,3.5\nq,2.5\n"}
    with pytest.raises(InputError, match="--missing"):
        load(files)
    assert load(files, missing="timeout").runs.observed.tolist() == [[1.5, 3.5], [100, 2.5]]


def test_a_solver_that_a_batch_lacks_was_not_run(load):
    files = {"jan.csv": JANUARY, "feb.csv": "instance,ash,fir\nr,3.5,\ns,10,4.5\n"}
    expected = [[1.5, 100, NAN], [100, 2.5, NAN], [3.5, NAN, 100], [100, NAN, 4.5]]
    np.testing.assert_equal(load(files, missing="timeout").runs.observed, expected)


def test_a_run_in_two_files_counts_once_or_is_a_conflict(load):
    again = "instance,solver,time,status\nq,ash,12,timeout\nq,elm,2.5,ok\nr,ash,1,ok\nr,elm,2,ok\n"
    assert load({"jan.csv": JANUARY, "feb.csv": again}).measured.shape == (3, 2, 1)
    with pytest.raises(
        InputError, match=r"feb.csv and .*jan.csv .* 'elm' on 'q' \(2.7 against 2.5"
    ):
        load({"jan.csv": JANUARY, "feb.csv": again.replace("2.5", "2.7")})


def test_files_of_different_seeds_are_repetitions(load):
    text = "instance,solver,seed,time\np,ash,{0},{0}.5\np,elm,{0},4.25\n"
    scenario = load({"one.csv": text.format(1), "two.csv": text.format(2)})
    assert scenario.runs.observed.tolist() == [[2, 4.25]]


def test_files_that_spell_the_instances_apart(load):
    with pytest.raises(InputError, match="share no instance"):
        load({"ash.csv": "instance,time\np.cnf,1\n", "elm.csv": "instance,time\np,2\n"})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("features.csv", "instance,size\np,10\nq,4\n"),
        ("more.csv", "instance,x,y\np,0.1,0.5\nq,0.2,0.3\n"),
        ("more.csv", "instance,x,y\np,311,5\nq,72,4000\n"),
        ("more.csv", "instance,x,y\np,-1,5\nq,2,4\n"),
    ],
)
def test_features_are_not_taken_for_more_solvers(load, name, text):
    with pytest.raises(InputError, match=f"--features .*{name}"):
        load({"jan.csv": JANUARY, name: text})


@pytest.mark.parametrize("name", ["features.csv", "more.csv"])
def test_the_advice_for_features_among_the_runs_reads_them_right(load, tmp_path, name):
    with pytest.raises(InputError) as stop:
        load({"jan.csv": JANUARY, name: "instance,x,y\np,311,5\nq,72,4000\n"})
    advised = str(stop.value).split("--features ")[1].splitlines()[0]
    scenario = load({"jan.csv": JANUARY}, features=advised)
    assert scenario.solvers == ("ash", "elm")
    assert scenario.features.values.tolist() == [[311, 5], [72, 4000]]


def test_more_solvers_are_not_taken_for_features(load):
    more = "instance,x,y\np,0.1,10\nq,0.2,0.3\n"
    assert len(load({"jan.csv": JANUARY, "more.csv": more}).solvers) == 4
    files = {"jan.csv": JANUARY, "more.csv": more.replace("10", "0.4")}
    assert len(load(files, keep_name="x").solvers) == 4


def test_features_and_families_within_the_tables(load):
    header = "instance,family,feature_size,algo_ash,algo_elm\n"
    files = {"jan.csv": header + "p,f,7,1.5,10\nq,g,8,3,1\n", "feb.csv": header + "r,f,9,2,3.5\n"}
    scenario = load(files, group_by="family")
    assert scenario.features.values.tolist() == [[7], [8], [9]]
    assert scenario.groups.tolist() == ["f", "g", "f"]
    with pytest.raises(InputError, match="'feature_size' of 'q'"):
        load(files | {"feb.csv": header + "q,g,9,3,1\n"}, group_by="family")


def test_frames_too(sample):
    frame = pd.DataFrame(sample.times, sample.names, sample.solvers)
    parts = [frame[:50], frame[50:]]
    merged = load_scenario(parts, features=sample.features_file, cutoff=sample.cutoff)
    assert merged.digest() == sample.load().digest()


def test_aslib_directories_and_a_new_solvers_table(sample, tmp_path):
    whole = sample.load()
    whole = replace(whole, steps=(Step("all", whole.features.names, costs=np.arange(120.0)),))
    export_aslib(whole.take(np.arange(70)), tmp_path / "a")
    export_aslib(whole.take(np.arange(60, 120)), tmp_path / "b")
    paths = [tmp_path / "a", tmp_path / "b"]
    merged = load_scenario(paths)
    np.testing.assert_equal(merged.runs.values, whole.runs.values)
    np.testing.assert_equal(merged.features.values, whole.features.values)
    np.testing.assert_equal(merged.steps[0].costs, whole.steps[0].costs)

    new = pd.DataFrame(
        {"solver": "new", "time": np.minimum(sample.times[:, 0] * 2, 100)}, sample.names
    )
    merged = load_scenario([*paths, new], DataOptions(cutoff=100, exclude="slow"))
    assert merged.solvers == ("left", "new", "right")
    np.testing.assert_equal(merged.features.values, whole.features.values)

    export_aslib(replace(whole, measure=replace(whole.measure, cutoff=200)), tmp_path / "c")
    with pytest.raises(InputError, match="Give --cutoff 100"):
        load_scenario([tmp_path / "a", tmp_path / "c"])
    assert len(load_scenario([tmp_path / "a", tmp_path / "c"], cutoff=100).instances) == 120


def test_leaving_solvers_out(sample):
    assert sample.load(only="left,slow").solvers == ("left", "slow")
    assert sample.load(exclude="slow").provenance.left_out["slow"] == "--exclude"
    with pytest.raises(InputError, match="'slwo': the data has no such solver"):
        sample.load(exclude="slwo")
    assert len(sample.load(only="left").solvers) == 1


@pytest.mark.parametrize("instance", ["p", "r"])
def test_a_misspelled_solver_is_not_blamed_on_the_files(load, tmp_path, instance):
    fill(tmp_path, {"features.csv": "instance,size\np,10\nq,4\n"})
    files = {"jan.csv": JANUARY, "feb.csv": f"instance,ash,elm\n{instance},1.5,10\n"}
    with pytest.raises(InputError, match="--only 'ahs': the data has no such solver"):
        load(files, only="ahs", features=tmp_path / "features.csv")


def test_the_command_names_a_solver_that_was_wrong(corras, tmp_path):
    for solver, status in (("ash", "ok"), ("elm", "wrong")):
        rows = "".join(f"p{n},{n}.5,{status if n == 3 else 'ok'}\n" for n in range(8))
        (tmp_path / f"{solver}.csv").write_text(f"instance,time,status\n{rows}")
    result = corras("fit", "ash.csv", "elm.csv", "--cutoff", 20, "--jobs", 1)
    assert result.code == 0
    assert "'elm' gave a wrong answer on 1 instance" in result.err


def test_a_directory_of_instances_in_the_wrong_place(load, tmp_path):
    (tmp_path / "cnf").mkdir()
    (tmp_path / "cnf" / "p").write_text("p cnf 1 1\n1 0\n")
    with pytest.raises(InputError, match=r"use --instances .*cnf"):
        load({"jan.csv": JANUARY}, features=tmp_path / "cnf")
    with pytest.raises(InputError, match=r"corras init .*cnf"):
        load_scenario(tmp_path / "cnf")
