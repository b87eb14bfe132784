"""`corras configure` on shell scripts. Each run ends at once, so none races a clock."""

import json
import signal
import sys

import pytest
import yaml
from samples import execute, invoke, start

from corras_cli import Selector
from corras_cli.portfolio.configuring import laboratory

PARAMETERS = {
    "mode": {"choices": ["plain", "low", "high", "broken"], "default": "plain"},
    "idle": {"choices": ["a", "b"], "default": "a"},
}
NICHES = """read n < "$1"; case $2 in
    broken) exit 1;; plain) test $n -lt 104;; low) test $n -lt 200;; high) test $n -ge 200;;
    esac && echo sat || echo unknown"""
FEATURES = 'read n < "$1"; echo size; echo $n'
CONFIGURE = ("configure", "solvers.yaml", "in", "-o", "out", "--budget", 1, "--jobs", 2)
JSON = ("--format", "json")


def prepare(lab, script=NICHES, parameters=PARAMETERS, count=12, top=None, **keys):
    for number in (*range(100, 100 + count), *range(200, 200 + count)):
        lab.instances(f"i{number}", text=f"{number}\n")
    keys = {"parameters": parameters, "answer": "^(sat|unsat|unknown)", **keys}
    solver = lab.script("s", script, "{mode}", "{parameters}", **keys)
    lab.configure(features=FEATURES, top=top, mine=solver)


def modes(report):
    return sorted(own["settings"].get("mode") for own in report["configurations"].values())


def test_a_portfolio_is_found_written_and_used(lab, corras):
    prepare(lab)
    result = corras(*CONFIGURE, *JSON)
    report, held_out = result.json, result.json["held_out"]
    settings = {name: own["settings"] for name, own in report["configurations"].items()}
    assert sorted(settings) == ["mine-1", "mine-2"]
    assert sorted(settings.values(), key=str) == [{"mode": "high"}, {"mode": "low"}]
    assert (report["refused"], report["ending"]) == (
        {"mine": ["mode=broken"]},
        "nothing left to gain",
    )
    assert held_out["instances"] == held_out["portfolio"]["solved"] == 6
    assert held_out["default"]["solved"] < 6
    assert sorted(report["unconfirmed"].values()) == [8, 12]
    assert held_out["gain"] == held_out["default"]["par2"] / held_out["portfolio"]["par2"]

    written = yaml.safe_load((lab.root / "out/solvers.yaml").read_text())
    assert written["directory"] == ".."
    assert {n: own.get("settings") for n, own in written["solvers"].items()} == {
        "mine": None
    } | settings
    assert lab.scenario().solvers == ("mine", "mine-1", "mine-2")
    assert execute("run", "out/model.pkl", "out/solvers.yaml", "in/i205").out == "sat\n"
    assert "has seen most of these" in corras("evaluate", "out", "--folds", 2).err

    # Neither the same command nor `collect` has anything left to run.
    runs = len(lab.started())
    assert "mine-1: sh -c" in corras(*CONFIGURE).out
    assert corras("collect", "out/solvers.yaml", "in", "-o", "out", *JSON).json["made"] == 0
    assert len(lab.started()) == runs
    with (lab.root / "out/solvers.yaml").open("a") as file:
        file.write("# mine\n")
    corras(*CONFIGURE).refused("left as it is")


def test_no_candidate_is_raced_on_a_held_out_instance_or_its_copy(lab, corras):
    prepare(lab, count=6)
    for path in list((lab.root / "in").iterdir()):
        lab.instances(f"{path.name}-copy", text=path.read_text())
    report = corras(*CONFIGURE, *JSON).json
    journal = (lab.root / "out/journal").glob("*.jsonl")
    labels = [
        json.loads(line)["run"]["label"]
        for p in journal
        for line in p.read_text().split("\n")
        if line
    ]
    raced = {label.split()[-1].removesuffix("-copy") for label in labels if "with changes" in label}
    assert 0 < report["held_out"]["instances"] <= 24 - 2 * len(raced)


def test_without_a_gain_the_model_runs_the_defaults(lab, corras):
    script = "test $2 = plain && echo sat || echo unknown"
    prepare(lab, script, {"mode": PARAMETERS["mode"]}, count=4)
    assert "No gain" in corras(*CONFIGURE).out
    assert Selector.load("out/model.pkl").solvers == lab.scenario().solvers == ("mine",)


def test_reused_runs_are_not_taken_for_a_slow_machine(lab, corras):
    modes = {"mode": {"choices": ["plain", "low"], "default": "plain"}}
    prepare(lab, "sleep 0.3; test $2 = plain && echo sat || echo unknown", modes, count=3)
    corras(*CONFIGURE, "--keep", 1)
    # A row takes a second. Only at a twentieth of that pace would 15 s be too few for one.
    assert corras(*CONFIGURE, "--budget", 15 / 3600, *JSON).json["ending"] == "nothing left to gain"


def test_a_configuration_that_contradicts_the_defaults_is_out_and_is_named(lab, corras):
    prepare(lab, f"test $2 = high && echo unsat && exit; {NICHES}")
    report = corras(*CONFIGURE, *JSON).json
    assert modes(report) == ["low"]
    assert {own["settings"]["mode"] for own in report["refuted"]} == {"high"}
    assert " high " in report["refuted"][0]["command"]


def test_members_that_contradict_each_other_are_both_out(lab, corras):
    script = """read n < "$1"; case $2,$n in
        *,10[0-3]|low,1??|low,20[0-5]|high,20[6-9]|high,21?) echo sat;; high,2??) echo unsat;;
        *) echo unknown;; esac"""
    prepare(lab, script)
    report = corras(*CONFIGURE, *JSON).json
    assert {own["settings"]["mode"] for own in report["refuted"]} == {"low", "high"}
    assert not report["configurations"]


def test_configurations_of_one_solver_are_one_vote(lab):
    lab.instances("p")
    liar = lab.script("", "exit 20", "{parameters}", success=[20])
    variants = {f"v{n}": {**liar, "settings": {"n": n}} for n in (1, 2)}
    lab.configure(honest="exit 10", **variants)
    lab.collect()
    assert set(lab.statuses()["p"].values()) == {"other"}


def test_a_better_objective_is_sought(lab, corras):
    script = 'read n < "$1"; test $2 = high && echo value $((n + 7)) || echo value $n'
    prepare(lab, script, count=8, top={"goal": "maximize"}, objective=r"value (\d+)")
    report = corras(*CONFIGURE, "--measure", "objective", "--keep", 1, *JSON).json
    assert (modes(report), report["held_out"]["gain"]) == (["high"], pytest.approx(7))
    assert Selector.load("out/model.pkl").solvers == ("mine-1",)


def test_a_candidate_that_eats_memory_is_stopped(lab, corras, monkeypatch):
    monkeypatch.setattr(laboratory, "free_memory", lambda: 200)
    hog = f"exec {sys.executable} -c 'import time; x = b\"x\" * 10**8; time.sleep(600)'"
    choices = {"mode": {"choices": ["plain", "hog"], "default": "plain"}}
    prepare(lab, f"test $2 = hog && {hog}; echo unknown", choices, count=1)
    assert corras(*CONFIGURE, *JSON).json["candidates"] == 1
    assert '"memout"' in next((lab.root / "out/journal").glob("*.jsonl")).read_text()


def test_after_ctrl_c_the_best_so_far_is_written_and_the_same_command_goes_on(lab):
    # Only the last stage runs a candidate on instances that the search hasn't seen.
    unseen = 'grep -q "$(sha256sum < "$1" | cut -c-64)" out/journal/search*'
    hang = f"test $2 = plain || test -e go || {unseen} || {{ {lab.HANGS}; }}"
    prepare(lab, f"{hang}; {NICHES}")
    process = start(*CONFIGURE, *JSON, cwd=lab.root)
    lab.await_hanging()
    process.send_signal(signal.SIGINT)
    report = json.loads(process.communicate()[0])
    lab.assert_all_ended()
    assert (process.returncode, report["ending"]) == (130, "interrupted")
    assert (modes(report), report["held_out"]["instances"]) == (["high", "low"], 0)
    (lab.root / "go").touch()
    assert execute("run", "out/model.pkl", "out/solvers.yaml", "in/i205").out == "sat\n"
    runs = len(lab.started())
    assert invoke(*CONFIGURE, *JSON).json["held_out"]["portfolio"]["solved"] == 6
    assert not any(line.startswith("f ") for line in lab.lines("log")[runs:])


def test_instances_may_come_from_a_list(lab, corras):
    lab.instances("model", "a", "b")
    (lab.root / "in/list").write_text("model\ta\nmodel\tb\n")
    both = lab.script("s", 'test -f "$2" && echo "$2" >> data', "{parameters}")
    lab.configure(features="none", mine={**both, "parameters": PARAMETERS})
    listed = "solvers.yaml", "--list", "in/list", "-o"
    assert corras("collect", *listed, "out", *JSON).json["runs"]["ok"] == 2
    assert lab.scenario().instances == ("model+a", "model+b")
    assert sorted(line[-2:] for line in lab.lines("data")) == ["/a", "/b"]
    lab.instances("b", text="edited")
    assert corras("collect", *listed, "out", *JSON).json["made"] == 1
    assert corras("configure", *listed, "new", "--budget", 1, *JSON).json["instances"] == 2
    corras("collect", "solvers.yaml", "in", "--list", "in/list").refused("either")


def test_what_cannot_be_searched_is_refused(lab, corras):
    prepare(lab, "echo no licence >&2; exit 1", count=1)
    corras(*CONFIGURE).refused("No solver works", "no licence")
    corras(*CONFIGURE[:3], "--budget", 0).refused("--budget")
    lab.configure(plain="exit 10")
    corras(*CONFIGURE).refused("No solver has parameters")


def test_a_cluster_makes_the_runs(lab, corras):
    from distributed import LocalCluster

    prepare(lab, "test $2 = low && echo sat || echo unknown", count=2)
    private = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **private) as cluster:
        report = corras(*CONFIGURE[:-2], "--scheduler", cluster.scheduler_address, *JSON).json
    assert modes(report) == ["low"]


def test_a_lone_answer_is_put_to_slower_configurations(lab, corras):
    # The honest one is too slow to be seen in a race.
    script = "case $2 in high) echo unsat;; low) sleep 0.3; echo sat;; *) echo unknown;; esac"
    prepare(lab, script, {"mode": {"choices": ["plain", "high", "low"], "default": "plain"}}, 2)
    report = corras(*CONFIGURE, *JSON).json
    assert (modes(report), len(report["refuted"])) == ([], 2)


def test_a_check_ends_with_the_budget(lab, corras):
    prepare(lab, "echo sat", count=1, top={"check": "sh -c 'sleep 600' {stdout}"})
    corras(*CONFIGURE[:5], "--budget", 0.0005).refused("budget ended")
    assert '"mine on' not in "".join(p.read_text() for p in lab.root.glob("out/journal/*.jsonl"))


def test_a_users_own_model_is_not_replaced(lab, corras):
    prepare(lab, count=1)
    lab.collect()
    assert corras("fit", "out", "-o", "out/model.pkl").code == 0
    corras(*CONFIGURE).refused("model.pkl", "left as it is")


def test_a_pcs_file_is_written_out_and_a_value_stays_text(lab, corras):
    pytest.importorskip("ConfigSpace")
    (lab.root / "p.pcs").write_text("mode {plain, low} [plain]\nn [1, 9] [3]i\nn | mode in {plain}")
    prepare(lab, "test $2 = low && echo sat || echo unknown", "p.pcs", count=1)
    assert modes(corras(*CONFIGURE, *JSON).json) == ["low"]
    (lab.root / "p.pcs").unlink()
    assert corras("collect", "out/solvers.yaml", "in", "-o", "out", *JSON).json["made"] == 0
    prepare(
        lab, 'echo "$2" > told; echo sat', {"mode": {"choices": ["{seed}"], "default": "{seed}"}}, 1
    )
    lab.collect()
    assert lab.lines("told") == ["{seed}"]
