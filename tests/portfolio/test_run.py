"""The model is the sample's: on an instance that holds 0.1, `left` is the best solver by far."""

import gzip
import json
import math
import os
import resource
import signal
import time
from dataclasses import replace
from unittest.mock import Mock

import psutil
import pytest
from samples import Result, Sample, execute, start, wait_until

from corras_cli import Selector, Settings
from corras_cli.cli.main import run as run_corras
from corras_cli.portfolio import api, feature_source
from corras_cli.portfolio.config import PortfolioConfig
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.racing import race
from corras_cli.portfolio.racing.planner import Planner
from corras_cli.portfolio.racing.scoreboard import Turn

FAILS = "echo partial; exit 1"


def awaiting(condition):
    return f"until {condition}; do sleep 0.02; done"


@pytest.fixture
def configure(lab):
    def configure(**entries):
        lab.instances("-p")
        solvers = {name: f"echo {name}; exit 10" for name in ("left", "right", "slow")}
        lab.configure(**solvers | entries)

    return configure


@pytest.fixture
def run(model, capfd, monkeypatch):
    """In this process, on a machine that is said to have four cores."""
    monkeypatch.setattr(api, "machine_cores", lambda: 4)

    def run(*options, model=model, instance="in/-p"):
        code = run_corras(["run", str(model), "solvers.yaml", instance, *map(str, options)])
        return Result(code, *capfd.readouterr())

    return run


@pytest.mark.parametrize("top", [{}, {"check": "true"}])
def test_a_wrong_assignment_is_not_handed_over(lab, configure, run, top):
    liar, honest = "echo v 1 2 0; exit 10", "echo v -1 2 0; exit 10"
    configure(left=liar, right=honest, slow=FAILS, features="echo x,y,z; echo 0.1,0.5,0.5", top=top)
    lab.instances("a.cnf", text="p cnf 2 2\n1 2 0\n-1 0\n")
    result = run("--summary", "s.json", instance="in/a.cnf")
    assert (result.code, result.out) == (10, "v -1 2 0\n")
    assert "falsifies the clause -1 0" in result.err
    assert json.loads((lab.root / "s.json").read_text())["checked"] is True


def test_a_file_that_is_cut_off_gets_no_answer(lab, configure, run):
    configure()
    lab.instances("a.cnf", text="p cnf 2 4\n1 2 0\n-1")
    run(instance="in/a.cnf").refused("in/a.cnf", "cut off")
    assert not {"left", "right", "slow"} & set(lab.started())


def test_the_output_that_answered_most_queries_is_printed(lab, configure, run):
    configure(left="echo sat; exit 10", right="echo sat; echo unsat; exit 10", slow=FAILS)
    lab.instances("a.smt2", text="(check-sat)( check-sat )(check-sat)")
    result = run(instance="in/a.smt2")
    assert (result.code, result.out) == (1, "sat\nunsat\n")


def test_run_is_a_drop_in_solver(lab, configure, run):
    configure(
        left=lab.script("left", 'echo no; echo proof > "$2"; exit 20', "{output}", success=20)
    )
    # The second run replaces the files of the first.
    for _ in range(2):
        assert run("--output", "proof", "--summary", "s.json") == Result(20, "no\n", "")
    assert (lab.started()[:2], lab.lines("proof")) == (["f", "left"], ["proof"])
    summary = json.loads((lab.root / "s.json").read_text())
    assert summary.pop("seconds") > 0
    assert summary == {"solver": "left", "answer": "unsat", "objective": None, "checked": False}


@pytest.mark.parametrize("cores", [1, 2, 4])
@pytest.mark.parametrize("failure", [FAILS, "echo s UNKNOWN; exit 10", "echo lie; exit 10"])
def test_a_failure_leaves_its_time_and_no_output(lab, configure, run, cores, failure):
    top = {"check": "grep -q truth {stdout}"}
    configure(left=failure, right=failure, slow="echo truth; exit 20", top=top)
    result = run("--cores", cores)
    assert (result.code, result.out) == (20, "truth\n")
    assert len(lab.started()) == len(set(lab.started()))


@pytest.mark.parametrize("cores", [1, 2])
def test_a_solver_that_cannot_start_is_left_out_unless_none_can(lab, configure, run, cores):
    (lab.root / "broken").write_text("#!/no/such/interpreter\n")
    (lab.root / "broken").chmod(0o755)
    broken = {"command": "./broken {instance}"}
    configure(left=broken, right=broken, slow=FAILS)
    result = run("--cores", cores)
    assert (result.code, "without 'left', as ./broken can't be started" in result.err) == (1, True)
    configure(left=broken, right=broken)
    result = run("--cores", cores)
    assert (result.code, result.out) == (10, "slow\n")
    run("--cores", cores, "--exclude", "slow").refused("can't be started")
    configure(top={"check": "./broken {stdout}"})
    run("--cores", cores).refused("The check ./broken")


def test_a_solver_may_remove_the_directory_of_its_output(lab, configure, run):
    configure(left=lab.script("left", 'rm -r "${2%/output}"; echo sat', "{output}"))
    assert run() == Result(0, "sat\n", "")


def test_an_answer_whose_check_outlasts_the_cutoff_does_not_win(configure, run, monkeypatch):
    # With the whole cutoff taken off, the check's time is over as it starts.
    monkeypatch.setattr(race, "CHECK_GRACE_SECONDS", -100)
    configure(top={"check": "sleep 600"})
    result = run()
    assert (result.code, result.out) == (1, "")
    assert "'left' doesn't count: its check met a limit" in result.err


def test_an_optimiser_is_told_the_slice_that_the_plan_leaves_it(lab, configure, run, monkeypatch):
    opening = {0: [], 1: [("left", math.inf)]}
    planned = {0: [("slow", math.inf)], 1: [("left", 100), ("right", math.inf)]}
    monkeypatch.setattr(Planner, "opening", lambda *_: opening)
    monkeypatch.setattr(Planner, "lanes", lambda *_: planned)
    text = "test $2 -le 100 || sleep 600; echo optimal; echo o $2"
    left = lab.script("left", text, "{cutoff}", answer="^optimal", objective=r"o (\d+)")
    configure(left=left, slow="sleep 600")
    assert run("--cores", 2, "--cutoff", 1000).out == "optimal\no 95\n"


@pytest.mark.parametrize(("told", "is_stopped"), [(50, False), (math.inf, True), (None, True)])
def test_an_optimiser_sees_out_a_slice_that_is_well_under_way(told, is_stopped):
    portfolio, planner = PortfolioConfig(100, {}), Mock()
    instance = Mock(deadline=time.perf_counter() + 100)
    turn = Turn("left", 0, Limit(50), told, since=time.perf_counter() - 30)
    race.Race(Mock(), portfolio, planner, None, instance, Mock())._fit_in(turn, [("right", 70)])
    assert (turn.limit.deadline <= time.perf_counter()) == is_stopped


def test_unsolved_is_exit_1(lab, configure, run):
    configure(left=FAILS, right=FAILS, slow=FAILS)
    result = run("--summary", "s.json", "--output", "proof")
    assert (result.code, result.out) == (1, "")
    assert sorted(lab.started()) == ["f", "left", "right", "slow"]
    assert json.loads((lab.root / "s.json").read_text())["solver"] is None
    assert not (lab.root / "proof").exists()


def test_without_a_result_each_failure_is_explained(configure, run):
    configure(left="echo Error in line 3; echo bye; exit 1", right="kill -KILL $$", slow=FAILS)
    assert sorted(run().err.splitlines()) == [
        "corras: every solver failed on in/-p.",
        "corras: left ended with exit code 1, and no answer: Error in line 3",
        "corras: right ended with signal 9, and no answer.",
        "corras: slow ended with exit code 1, and no answer: partial",
    ]
    assert "before any had started" in run("--cutoff", 0.001).err


def test_a_summary_on_stdout_follows_the_output_into_its_file(lab, configure, model):
    configure()
    with (lab.root / "all").open("w") as file:
        arguments = "run", model, "solvers.yaml", "in/-p", "--summary", "/dev/stdout"
        assert execute(*arguments, cwd=lab.root, stdout=file).code == 10
    printed, summary = lab.lines("all")
    assert (printed, json.loads(summary)["solver"]) == ("left", "left")


def test_closed_streams_leave_the_exit_code(lab, configure, model):
    configure(left="echo noise >&2 && exit 20")
    arguments = "run", model, "solvers.yaml", "in/-p"
    assert execute(*arguments, cwd=lab.root, preexec_fn=lambda: os.closerange(0, 3)).code == 20


def test_ctrl_z_suspends_the_solver_too(lab, configure, model):
    configure(left="echo $$ > pid; exec cat gate")
    os.mkfifo(lab.root / "gate")
    process = start("run", model, "solvers.yaml", "in/-p", cwd=lab.root, process_group=0)
    wait_until(lambda: lab.lines("pid"))
    both = psutil.Process(process.pid), psutil.Process(int(lab.lines("pid")[0]))
    wait_until(lambda: both[1].name() == "cat")
    process.send_signal(signal.SIGTSTP)
    wait_until(lambda: all(own.status() == psutil.STATUS_STOPPED for own in both))
    process.send_signal(signal.SIGCONT)
    wait_until(lambda: all(own.status() != psutil.STATUS_STOPPED for own in both))
    process.terminate()
    process.communicate()


@pytest.mark.parametrize("cores", [1, 2])
def test_the_cutoff_ends_every_solver(configure, run, cores):
    configure(**dict.fromkeys(("left", "right", "slow"), "echo partial; sleep 600"))
    result = run("--cutoff", 0.2, "--cores", cores)
    assert (result.code, result.out, "within the cutoff" in result.err) == (1, "", True)


def test_two_solvers_run_side_by_side_and_the_winner_ends_the_other(lab, configure, run):
    left = f"{awaiting('test -f pids && test $(wc -l < pids) -ge 3')}; echo left; exit 10"
    configure(left=left, right=f"echo loser; {lab.HANGS}", slow=f"echo loser; {lab.HANGS}")
    assert run("--cores", 2) == Result(10, "left\n", "")
    lab.assert_all_ended()


def test_a_fixed_solver_starts_while_the_features_are_computed(lab, configure, run):
    wins = f"{awaiting('test -f pids')}; echo early; exit 10"
    configure(features=lab.HANGS, left=wins, right=wins, slow=wins)
    assert run("--cores", 2) == Result(10, "early\n", "")
    lab.assert_all_ended()


def test_a_solver_that_the_plan_wants_is_not_started_again(lab, configure, run, model):
    (fixed,) = Selector.load(model).presolve(cores=2)
    wins = f"{awaiting('test $(wc -l < log) -ge 3')}; echo kept; exit 10"
    configure(**dict.fromkeys(("left", "right", "slow"), "sleep 600") | {fixed.solver: wins})
    lab.instances("-p", text={"left": "0.1", "right": "0.9"}[fixed.solver])
    assert run("--cores", 2).out == "kept\n"
    assert lab.started().count(fixed.solver) == 1


def test_with_a_core_for_each_solver_all_start_at_once_without_features(lab, configure, run):
    configure(left=f"{awaiting('grep -q ^right log')}; echo both; exit 10", right="sleep 600")
    assert run("--cores", 2, "--exclude", "slow").out == "both\n"
    assert sorted(lab.started()) == ["left", "right"]


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize(("goal", "best"), [("minimize", 3), ("maximize", 8)])
def test_without_a_proof_the_best_objective_is_printed(lab, configure, run, cores, goal, best):
    solvers = {
        name: lab.script(name, f"echo o 5; echo o {value}", answer="^optimal", objective=r"o (\d)")
        for name, value in {"left": 4, "right": 3, "slow": 8}.items()
    }
    configure(top={"goal": goal}, **solvers)
    result = run("--cores", cores, "--summary", "s.json")
    assert (result.code, result.out) == (1, f"o 5\no {best}\n")
    summary = json.loads((lab.root / "s.json").read_text())
    assert (summary["answer"], summary["objective"]) == (None, best)


@pytest.mark.parametrize("cores", [1, 2, 4])
def test_a_model_of_scores_gives_the_best_result_and_not_the_first(lab, corras, run, cores):
    def configure(**scripts):
        solvers = {n: lab.script(n, text, objective=r"o (\d)") for n, text in scripts.items()}
        lab.configure(features="none", top={"goal": "maximize"}, **solvers)

    lab.instances("p", "q", "-p")
    configure(poor="echo o 1", good="echo o 8")
    lab.collect()
    assert corras("fit", "out", "--measure", "objective", "--jobs", 1).code == 0
    (lab.root / "log").unlink()
    late = f"{awaiting('grep -q ^poor log')}; " * (cores > 1)
    configure(poor="echo o 2", good=f"{late}echo o 7")
    assert run("--cores", cores, model="model.pkl") == Result(0, "o 7\n", "")
    assert cores > 1 or lab.started()[0] == "good"
    plan = run("--cores", cores, "--dry-run", "--format", "json", model="model.pkl").json
    assert [piece["solver"] for piece in plan["schedule"]] == ["good", "poor"][:cores]
    lab.configure(features="none", poor="exit 10", good="exit 10")
    run(model="model.pkl").refused("`objective`")


def test_a_solver_that_was_mostly_wrong_is_not_raced(lab, run):
    lab.instances("p", "q", "-p")
    lab.configure(features="none", a="exit 10", b="exit 10", liar="exit 20")
    lab.collect()
    Selector.fit(lab.scenario(), jobs=1).save("model.pkl")
    (lab.root / "log").unlink()
    result = run("--cores", 4, model="model.pkl")
    assert (result.code, "liar" in lab.started()) == (10, False)
    assert "wrong before" in run("--only", "liar", model="model.pkl").err


@pytest.mark.parametrize("instance", ["empty.cnf", "in"])
def test_a_known_solver_is_not_asked_about_nothing(lab, configure, run, installed, instance):
    installed("minisat")
    solvers = {name: {"preset": "minisat"} for name in ("left", "right", "slow")}
    configure(features="exit 1", **solvers)
    (lab.root / "empty.cnf").touch()
    run(instance=instance).refused("empty")


def test_a_broken_file_is_exit_2_and_reaches_no_solver(lab, configure, run):
    configure(features="printf 'x,y,z\\n0.1,0.5,0.5\\n'")
    lab.instances("a.smt2", text="(declare-const x Int)\n(assert (> x")
    for options in ((), ("--cores", 2), ("--dry-run",)):
        run(*options, instance="in/a.smt2").refused("broken")
    assert set(lab.started()) <= {"f"}


@pytest.mark.parametrize("cores", [1, 2])
def test_a_wrong_solution_loses_to_a_checked_one(lab, configure, run, cores):
    wrong, right = (f"echo s SATISFIABLE; echo v {n} 0; exit 10" for n in ("-1 -2", "1 -2"))
    configure(features="printf 'x,y,z\\n0.1,0.5,0.5\\n'", left=wrong, right=wrong, slow=right)
    lab.instances("a.cnf", text="p cnf 2 1\n1 2 0\n")
    result = run("--cores", cores, "--summary", "s.json", instance="in/a.cnf")
    assert (result.code, result.out) == (10, "s SATISFIABLE\nv 1 -2 0\n")
    assert json.loads((lab.root / "s.json").read_text())["checked"] is True


def test_of_an_unsolved_script_the_output_that_answered_most_is_printed(lab, configure, run):
    printed = {"left": "sat unknown unknown", "right": "sat sat unknown", "slow": "unknown"}
    solvers = {
        name: lab.script(name, f"printf '%s\\n' {words}", preset="z3")
        for name, words in printed.items()
    }
    configure(features="printf 'x,y,z\\n0.1,0.5,0.5\\n'", **solvers)
    lab.instances("a.smt2", text="(check-sat)" * 3)
    result = run("--summary", "s.json", instance="in/a.smt2")
    assert (result.code, result.out) == (1, "sat\nsat\nunknown\n")
    assert json.loads((lab.root / "s.json").read_text())["answer"] is None


def test_an_answer_against_the_stated_status_does_not_win(lab, configure, run):
    configure(features="printf 'x,y,z\\n0.1,0.5,0.5\\n'", right="echo right; exit 20", slow=FAILS)
    lab.instances("a.smt2", text="(set-info :status unsat)\n; (set-info :status sat)\n(check-sat)")
    result = run(instance="in/a.smt2")
    assert (result.code, result.out) == (20, "right\n")
    assert "'left' doesn't count" in result.err


@pytest.mark.parametrize("features", ["exit 1", "echo nonsense", "sleep 600"])
def test_run_goes_on_without_features(lab, configure, run, features):
    timeout = 0.05 if "sleep" in features else 100
    configure(top={"features": lab.script("f", features, timeout=timeout)})
    result = run()
    assert (result.code, "without features" in result.err) == (10, True)


def test_an_unfamiliar_instance_is_mentioned(configure, run):
    configure(features="printf 'x,y,z\\n1e12,1e12,1e12\\n'")
    assert "unfamiliar" in run().err


def test_a_dry_run_starts_no_solver(lab, configure, run):
    configure()
    schedule = run("--dry-run", "--cores", 2, "--cutoff", 50, "--format", "json").json["schedule"]
    for core in (0, 1):
        own = [piece for piece in schedule if piece["core"] == core]
        assert own[-1]["start"] + own[-1]["seconds"] == pytest.approx(50)
    assert "left" in {piece["solver"] for piece in schedule}
    assert lab.started() == ["f"]


def test_a_dry_run_plans_for_more_cores_than_this_machine_has(configure, run):
    configure()
    schedule = run("--dry-run", "--cores", 10**9, "--format", "json").json["schedule"]
    assert {piece["core"] for piece in schedule} == {0, 1, 2}


def test_the_models_unit_of_time_is_converted_or_asked_for(lab, configure, run):
    def fitted(**options):
        Selector.fit(slow.load(**options), Settings(trees=10), jobs=1).save("ms.pkl")

    def plan(*options):
        return run("--dry-run", "--format", "json", *options, model="ms.pkl")

    sample = Sample.make()
    slow = replace(sample, times=sample.times * 1000, cutoff=100_000).written(lab.root / "data")
    configure()
    fitted()
    plan().refused("--time-unit ms")
    told = plan("--time-unit", "ms").json["schedule"]
    fitted(time_unit="ms")
    known = plan().json["schedule"]
    assert [piece["solver"] for piece in known] == [piece["solver"] for piece in told]
    assert known[0]["solver"] == "left"
    assert known[0]["seconds"] > 5
    plan("--time-unit", "s").refused("in ms")


def test_built_in_features_pick_the_solver(lab, corras, run, monkeypatch):
    def formula(clauses):
        return f"p cnf 2 {clauses}\n" + "1 2 0\n" * clauses

    for clauses in range(1, 41):
        lab.instances(f"{clauses}.cnf", text=formula(clauses))
    rows = (f"{n}.cnf,{'1,100' if n <= 20 else '100,1'}\n" for n in range(1, 41))
    (lab.root / "runs.csv").write_text("instance,left,right\n" + "".join(rows))
    assert corras("fit", "runs.csv", "--instances", "in", "--cutoff", 100, "--jobs", 1).code == 0
    lab.configure(features="auto", left="echo left; exit 10", right="echo right; exit 10")
    lab.instances("large.gz", text=gzip.compress(formula(35).encode()))
    lab.instances("a.smt2", text="(check-sat)")
    assert run(model="model.pkl", instance="in/3.cnf").out == "left\n"
    assert run(model="model.pkl", instance="in/large.gz").out == "right\n"
    run(model="model.pkl", instance="in/a.smt2").refused("its kind")
    # A large file gets its features from another process.
    monkeypatch.setattr(feature_source, "SMALL_PACKED_BYTES", 0)
    assert run(model="model.pkl", instance="in/large.gz") == Result(10, "right\n", "")
    # The built-in features make up for those that a command doesn't give.
    lab.configure("echo other; echo 1", left="echo left; exit 10", right="echo right; exit 10")
    assert run(model="model.pkl", instance="in/3.cnf") == Result(10, "left\n", "")
    assert run(model="model.pkl", instance="in/large.gz") == Result(10, "right\n", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--cores", 5), "4 cores"),
        (("--cutoff", "nan"), "--cutoff"),
        (("--summary", "notes"), "not a summary"),
        (("--output", "solvers.yaml"), "another file"),
        (("--output", "other.cnf"), "left as it is"),
        (("--dry-run", "--output", "proof"), "leave out"),
    ],
)
def test_bad_options_are_refused_before_any_solver(lab, configure, run, options, message):
    configure()
    (lab.root / "notes").write_text("mine")
    (lab.root / "other.cnf").write_text("p cnf 1 1\n1 0\n")
    run(*options).refused(message)
    assert lab.started() == []


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_a_piped_instance_reaches_every_solver_whole(lab, configure, model, path):
    configure(left='cat "$1"; exit 1', right='cat "$1"; exit 10', slow='cat "$1"; exit 10')
    result = execute("run", model, "solvers.yaml", path, stdin="0.1", cwd=lab.root)
    assert (result.code, result.out) == (10, "0.1")
    assert lab.started()[:2] == ["f", "left"]


def test_output_that_a_full_disk_cut_short_is_an_error(lab, configure, model):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    configure(left="trap '' XFSZ; head -c 300000 /dev/zero; exit 10")
    result = execute("run", model, "solvers.yaml", "in/-p", cwd=lab.root, preexec_fn=small_files)
    result.refused("TMPDIR")
    assert result.out == ""


def test_a_flood_of_output_is_not_held_in_memory(lab, configure, model):
    configure(left="head -c 200000000 /dev/zero; exit 10")
    process = start("run", model, "solvers.yaml", "in/-p", cwd=lab.root)
    size = len(process.stdout.buffer.read(1))
    # All of the output is there by now, and none has been passed on but what the pipe holds.
    assert psutil.Process(process.pid).memory_info().rss < 150_000_000
    while block := process.stdout.buffer.read(2**20):
        size += len(block)
    assert (size, process.wait()) == (200_000_000, 10)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_every_process(lab, configure, model, number):
    cores = min(2, api.machine_cores())
    configure(left=lab.HANGS, right=lab.HANGS, slow=lab.HANGS)
    scratch = {"env": os.environ | {"TMPDIR": str(lab.root)}, "cwd": lab.root}
    process = start("run", model, "solvers.yaml", "in/-p", "--cores", cores, **scratch)
    lab.await_hanging(cores)
    process.send_signal(number)
    assert process.communicate() == ("", "")
    assert process.returncode == (-number if number == signal.SIGKILL else 130)
    lab.assert_all_ended()
    wait_until(lambda: not list(lab.root.glob("corras-*")))
