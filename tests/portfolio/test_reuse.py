"""Which runs `collect` makes again, and which it keeps."""

import shutil

import pytest
import yaml
from samples import ROOT

from corras_cli.portfolio.journal import Journal

FIXTURES = ROOT / "tests" / "fixtures"


def test_only_what_is_missing_or_changed_is_run(lab):
    lab.instances("p", "q")
    lab.configure(a="exit 10", b="exit 1")
    assert (lab.made(), lab.made(), lab.made("--retry-crashed")) == (6, 0, 2)
    lab.instances("r")
    assert lab.made() == 3
    lab.configure(a="exit 10", b="exit 10", c="exit 10")
    assert lab.made() == 6
    assert lab.scenario().runs.solved.all()
    lab.instances("p", text="0.2")
    assert lab.made() == 4
    assert (lab.made("--redo", "b,features"), lab.made()) == (6, 0)
    lab.collect("--redo", "d").refused("'d'", "features")
    lab.configure(a="exit 10", top={"cutoff": 30})
    assert (lab.made(), lab.scenario().solvers) == (6, ("a",))


def test_a_file_that_a_command_reads_is_part_of_it_and_its_log_is_not(lab):
    lab.instances("p", "q")
    for name, text in {"solve": "echo run >> old.log", "opts": "", "old.log": "x"}.items():
        (lab.root / name).write_text(text)
    (lab.root / "extract").write_text("echo size; echo 1")
    command = "sh solve --options=opts --log old.log {instance}"
    lab.configure(features="sh extract", a={"command": command})
    assert (lab.made(), lab.made()) == (4, 0)
    for name in ("solve", "opts"):
        with (lab.root / name).open("a") as file:
            file.write("\n# edited")
        result = lab.collect()
        assert (result.json["made"], f"'{name}' has changed" in result.err) == (2, True)
    (lab.root / "extract").write_text("echo width; echo 2")
    lab.instances("r")
    assert lab.made() == 4
    assert lab.scenario().features.names == ("width",)


def test_an_interrupted_redo_mixes_no_old_runs_with_new(lab):
    lab.instances("p", "q", "r")
    lab.configure(a="exit 10", b="exit 10")
    lab.collect()
    assert lab.collect("--redo", "a", "--budget", 0).json["instances"] == 1
    assert lab.made() == 2


def test_a_second_directory_adds_to_the_first(lab):
    lab.instances("p", "q")
    lab.instances("q", "r", directory="more")
    lab.configure(a="exit 10")
    lab.collect()
    assert lab.collect(directory="more").json["made"] == 2
    assert lab.scenario().instances == ("p", "q", "r")
    lab.configure(a="exit 10", b="exit 10")
    assert lab.collect(directory="more").json["made"] == 3
    shutil.rmtree(lab.root / "in")
    assert lab.collect(directory="more").json["instances"] == 3
    lab.instances("r", text="0.9", directory="other")
    lab.collect(directory="other").refused("'r'", "other contents")
    (lab.root / "more" / "r").unlink()
    assert "Left out 1 instance" in lab.collect(directory="more").err
    assert lab.scenario().instances == ("p", "q")


@pytest.fixture
def stored(lab):
    """A project as a version of corras left it. Its solvers log each start."""

    def stored(version):
        (project,) = FIXTURES.glob(f"*/collected-by-{version}")
        shutil.copytree(project, lab.root, dirs_exist_ok=True)
        for script in lab.root.glob("*.sh"):
            script.chmod(0o755)

    return stored


def test_the_runs_of_version_0_1_are_reused_with_a_word_of_doubt(lab, stored):
    stored("0.1")
    result = lab.collect()
    assert (result.json["made"], result.json["reused"], lab.started()) == (0, 6, [])
    assert "--redo plain" in result.err
    assert "'coded'" not in result.err
    result = lab.collect("--redo", "plain")
    assert (result.json["made"], "0.1" in result.err) == (2, False)
    assert lab.statuses()["p"] == {"coded": "ok", "plain": "other"}


def test_a_second_directory_adds_to_a_scenario_of_version_0_1(lab, stored):
    stored("0.1")
    lab.instances("r", directory="more")
    assert lab.collect(directory="more").json["made"] == 3
    assert lab.scenario().instances == ("p", "q", "r")


def test_a_file_of_the_same_name_does_not_replace_an_instance_of_version_0_1(lab, stored):
    stored("0.1")
    lab.instances("p", "q", text="0.7", directory="other")
    lab.collect(directory="other").refused("'p', 'q'", "other contents")
    assert (lab.made(), lab.started()) == (0, [])
    # The runs now stand under today's keys, so the doubt isn't repeated.
    assert "0.1" not in lab.collect().err


def test_the_runs_of_version_0_2_are_reused(lab, stored):
    stored("0.2")
    result = lab.collect()
    assert (result.json["made"], result.json["reused"], lab.started()) == (0, 6, [])
    assert lab.statuses()["p"] == {"coded": "ok", "plain": "other"}


def test_a_record_that_a_kill_cut_short_costs_one_run(lab):
    lab.instances("p")
    lab.configure(a="exit 10", b="exit 10")
    lab.collect()
    (path,) = Journal(lab.root / "out").directory.glob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-9])
    assert (lab.made(), lab.made()) == (1, 0)


def test_folds_that_were_edited_by_hand_stay(lab):
    lab.instances(*"pqrs")
    lab.configure(a="exit 10")
    lab.collect()
    path = lab.root / "out/cv.arff"
    header = path.read_text().partition("@DATA")[0]
    path.write_text(edited := f"% by family\n{header}@DATA\np,1,1\nq,1,1\nr,1,2\ns,1,2\n")
    lab.collect()
    assert path.read_text() == edited
    lab.instances("t")
    assert lab.collect("--redo", "a", "--budget", 0).json["instances"] == 1
    lab.collect()
    *kept, new = lab.scenario().folds[0].tolist()
    assert kept[0] == kept[1] != kept[2] == kept[3]
    assert new in kept
    assert path.read_text().count("% by family") == 1


@pytest.mark.parametrize("version", ["0.2", None])
def test_words_that_were_added_by_hand_stay(lab, stored, version):
    stored("0.2")
    if not version:
        shutil.rmtree(lab.root / "out")
        lab.collect()
    readme, description = lab.root / "out/readme.txt", lab.root / "out/description.txt"
    readme.write_text(f"{readme.read_text()}\nMeasured in the cellar.\n")
    text = description.read_text().replace("scenario_id: out", "scenario_id: mine  # for the paper")
    description.write_text(text.replace("configuration: ''", "configuration: -O2") + "site: here\n")
    (log := lab.root / "out/failures.log").write_text("See the ticket.")
    lab.instances("r")
    solvers = lab.root / "solvers.yaml"
    document = yaml.safe_load(solvers.read_text())
    document["solvers"]["new"] = document["solvers"].pop("plain")
    solvers.write_text(yaml.safe_dump(document | {"cutoff": 77}))
    for _ in range(2):
        lab.collect()
        assert readme.read_text().count("Measured in the cellar.") == 1
        assert "scenario_id: mine  # for the paper" in description.read_text()
        assert log.read_text().count("See the ticket.") == 1
        now = yaml.safe_load(description.read_text())
        assert (now["site"], lab.scenario().cutoff) == ("here", 77)
        configurations = {n: own["configuration"] for n, own in now["metainfo_algorithms"].items()}
        assert configurations == {"coded": "-O2", "new": ""}


def test_a_remark_below_a_failure_stays_with_it(lab):
    lab.instances("p", "q")
    lab.configure(a="echo no licence; exit 1")
    lab.collect()
    log = lab.root / "out/failures.log"
    log.write_text(log.read_text() + "Asked for one.\n")
    lab.instances("r")
    lab.collect()
    assert [log.read_text().count(f"### a on {name}") for name in "pqr"] == [1, 1, 1]
    lab.configure(a="exit 10")
    for _ in range(2):
        lab.collect()
        title, *rest = lab.lines("out/failures.log")
        assert (title[:10], rest) == ("### a on q", ["no licence", "Asked for one."])


def test_a_presets_stored_runs_hold_unless_it_misread_the_instance(lab, stored):
    stored("0.2-with-preset")
    (lab.root / "cbc").chmod(0o755)
    result = lab.collect()
    assert (result.json["made"], result.json["reused"]) == (1, 1)
    assert "1 stored run will be measured again" in result.err
    assert "'cbc on constant.lp'" in result.err
    assert lab.made() == 0


def test_a_search_of_version_0_3_goes_on(lab, corras):
    shutil.copytree(FIXTURES / "v3" / "configured-by-0.3", lab.root, dirs_exist_ok=True)
    (lab.root / "solve.sh").chmod(0o755)
    options = "--list", "in/list", "-o", "out", "--budget", 1, "--format", "json"
    report = corras("configure", "solvers.yaml", *options).json
    assert report["configurations"] == {"mine-1": {"solver": "mine", "settings": {"mode": "good"}}}
    assert lab.started() == []
