"""Each preset against its binary, where that is installed."""

import bz2
import gzip
import json
import lzma
import os
import random
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from samples import ROOT

from corras_cli.portfolio.config import read_solver
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers import instances
from corras_cli.portfolio.solvers.presets import presets
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.portfolio.solvers.trial import Trial

SAT, UNSAT = b"p cnf 2 2\n1 2 0\n-1 0\n", b"p cnf 1 2\n1 0\n-1 0\n"
SMT = b"(set-logic QF_LIA)\n(declare-const x Int)\n"
MPS = b"""NAME          T
%bROWS
 N  obj
 L  c1
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    x         obj       3              c1        2
    MARKER    'MARKER'                 'INTEND'
RHS
    RHS       c1        9
%bBOUNDS
 LO BND       x         1
 UP BND       x         10
ENDATA
"""
CRASH, UNSUITED = ("crash", None), ("not_applicable", None)


def lp(*rows, whole="x"):
    general = f"General\n {whole}\n" * bool(whole)
    constraints = "".join(f" c{number}: {row}\n" for number, row in enumerate(rows))
    return f"Maximize\n obj: 3 x + y\nSubject To\n{constraints}{general}End\n".encode()


CASES = {
    "cnf": {
        "a.cnf": (SAT, "sat", None),
        "satlib.cnf": (SAT + b"%\n0\n\n", "sat", None),
        "satlib.cnf.gz": (gzip.compress(SAT + b"%\n0\n\n"), "sat", None),
        "$(touch hacked) a.cnf.xz": (lzma.compress(UNSAT), "unsat", None),
        "misnamed.cnf": (bz2.compress(UNSAT), "unsat", None),
        "split.cnf": (b"c 1\np cnf 10 2\n10\n 0\n-10\n-10 0\n", "unsat", None),
        "commented.cnf": (b"p cnf 2 3\n1\nc x\n2 0\n-1 0\n-2 0\n", "unsat", None),
        "miscounted.cnf": (b"p cnf 1 1\n1 2 0\n-1 0\n-2 0\n", "unsat", None),
        "unclosed.cnf": (b"p cnf 2 3\n1 2 0\n-1 0\n-2", "unsat", None),
        "marked.cnf": (b"\xef\xbb\xbf" + UNSAT.replace(b"\n", b"\r"), "unsat", None),
        "nameless": (UNSAT, "unsat", None),
        "broken.cnf": (b"no formula\n", *UNSUITED),
    },
    "wcnf": {
        "a.wcnf": (b"p wcnf 2 3 10\n10 1 2 0\n3 -1 0\n2 -2 0\n", "optimal", 2),
        "newer.wcnf": (b"h 1 2 0\n3 -1 0\n2 -2 0\n0 1 0\n4 0\n", "optimal", 6),
        "hard.wcnf": (b"p wcnf 2 2 10\n10 1 2 0\n10 -1 0\n", "optimal", 0),
        "free.wcnf": (b"h 1 0\n2 1 0\n", "optimal", 0),
        "heavier.wcnf": (b"p wcnf 1 2 10\n11 1 0\n11 -1 0\n", "unsat", None),
        "huge.wcnf": (b"h 1 2 0\n3000000000 -1 0\n", *UNSUITED),
    },
    "qdimacs": {
        "a.gz": (gzip.compress(b"p cnf 2 2\na 2 0\ne 1 0\n1 2 0\n-1 -2 0\n"), "sat", None),
        "broken.qdimacs": (b"no formula\n", *UNSUITED),
    },
    "smt": {
        "a.smt2.gz": (gzip.compress(SMT + b"(check-sat)(get-model)"), "sat", None),
        "no_model.txt": (SMT + b"(assert (< x x))(check-sat)(get-model)", "unsat", None),
        "two.smt2": (SMT + b"(check-sat)(assert (< x x))(check-sat)", "sat,unsat", None),
        "spaced.smt2": (SMT + b"( check-sat )(assert false)(\ncheck-sat)", "sat,unsat", None),
        "core.smt2": (SMT + b"(check-sat)(get-unsat-core)(get-proof)(check-sat)", "sat,sat", None),
        "reason.smt2": (SMT + b"(check-sat)(get-info :reason-unknown)(check-sat)", "sat,sat", None),
        "echo.smt2": (SMT + b'(echo "unsat")(check-sat)(exit)(check-sat)', "sat", None),
        "quoted.smt2": (SMT + b'(echo "(check-sat)");(check-sat)\n(check-sat)', "sat", None),
        "strings.smt2": (
            b'(declare-const s String)(assert (str.contains s "a"))(check-sat)',
            "sat",
            None,
        ),
        "broken.smt2": (SMT + b"(assert (nothing x))(check-sat)", *CRASH),
    },
    "mip": {
        "max.lp": (lp("2 x + 4 y <= 9"), "optimal", 12.25),
        "linear.lp": (lp("2 x + 4 y <= 9", "x - y <= 9", whole=""), "optimal", 13.5),
        'p "1".gz': (gzip.compress(MPS % (b"", b"")), "optimal", 3),
        "max.mps": (MPS % (b"OBJSENSE\n    MAX\n", b""), "optimal", 12),
        "constant.mps": (MPS % (b"", b"    RHS       obj       7\n"), "optimal", -4),
        "comment.mps": (b"*SENSE:Maximize\n" + MPS % (b"", b""), "optimal", 12),
        "ranged.lp": (lp("1 <= x + y <= 4"), "optimal", 12),
        "twice.lp": (lp("x + y + x <= 4").replace(b"+ y\n", b"+ y + 5\n"), "optimal", 11),
        "ambiguous.lp": (lp("x + y + 1 <= 4"), *UNSUITED),
        "infeasible.lp": (lp("x + y <= 1", "x + y >= 2"), "infeasible", None),
        "unbounded.lp": (lp("x - y <= 1", whole=""), "unbounded", None),
        "broken.lp": (b"no program\n", *UNSUITED),
        "broken.mps": (b"no program\n", *UNSUITED),
    },
}
PAIRS = [
    (name, kind) for name, preset in presets().items() for kind in preset.kinds if kind in CASES
]


@pytest.fixture
def solve(lab, installed):
    def solve(entry, name, content, seconds=100):
        solver = read_solver(entry, Path())
        installed(solver.command.words[0])
        lab.instances(name, text=content)
        scratch = Files.within(lab.root).folder
        instance = instances.Instance(lab.root / "in" / name, scratch)
        run = Trial(Runner(), solver, instance, Files.within(scratch)).run(Limit(seconds))
        status = solver.status(run).name.lower()
        return run.answer if status == "ok" else status, run.objective

    return solve


@pytest.mark.parametrize(("preset", "kind"), PAIRS)
def test_answers_objectives_and_broken_files(solve, lab, preset, kind):
    expected = {name: (answer, value) for name, (_, answer, value) in CASES[kind].items()}
    found = {name: solve(preset, name, content) for name, (content, *_) in CASES[kind].items()}
    assert found == expected
    assert not [path for path in lab.root.iterdir() if path.is_file()]


def suits(preset, path):
    kind = {".smt2": "smt", ".lp": "mip", ".mps": "mip"}.get(path.suffix, path.suffix[1:])
    return kind in preset.kinds and any(map(shutil.which, preset.programs))


def test_no_solver_gives_a_wrong_answer_on_a_tricky_file(solve, installed, public_data):
    installed("z3", "cbc", "clasp")
    for case in json.loads((public_data / "tricky" / "cases.json").read_text()):
        path, right = public_data / "tricky" / case["file"], (case["answer"], case.get("objective"))
        names = [name for name, preset in presets().items() if suits(preset, path)]
        if case["answer"] is None:
            with pytest.raises(instances.BrokenInstanceError, match="cut off"):
                solve(names[0], path.name, path.read_bytes())
            continue
        found = {solve(name, path.name, path.read_bytes()) for name in names}
        assert found == {right} or (case.get("may_refuse") and found <= {right, UNSUITED}), case


def test_the_mip_solvers_agree_on_random_programs(installed):
    installed("cbc", "glpsol")
    benchmark = runpy.run_path(str(ROOT / "benchmarks" / "mip_answers.py"))
    writers = [pair for pair in benchmark["WRITERS"] if pair[0].__name__ in ("by_highs", "by_hand")]
    solvers = list(filter(shutil.which, benchmark["SOLVERS"]))
    results = [found for *_, found in benchmark["compare"](28, 0, writers, solvers)]
    assert {how for found in results for how in found.values()} <= {"right", "checked", UNSUITED[0]}
    for solver in solvers:
        assert sum(found[solver] == "checked" for found in results) > 10


@pytest.mark.parametrize("preset", ["cbc", "glpsol", "highs", "scip"])
def test_a_rewritten_programs_solution_has_the_users_names(solve, lab, preset):
    text = b"Maximize\n gain: x[1,2] + 2 inflow + 5\nSubject To\n c[0]: x[1,2] + inflow <= 4\n"
    assert solve(preset, "a.lp", text + b"Bounds\n inflow <= 3\nEnd\n") == ("optimal", 12)
    (written,) = (path.read_text() for path in lab.root.glob("*/*/solver/output"))
    assert {"x[1,2]", "inflow"} <= set(written.split())
    assert "corras_" not in written


@pytest.mark.parametrize("preset", ["cbc", "glpsol", "highs", "scip"])
def test_an_unbounded_relaxation_proves_nothing(solve, preset):
    assert "infeasible" in solve(preset, "a.lp", lp("2 a - 2 b = 1", "a <= 5", whole="a b"))[0]


@pytest.mark.parametrize("preset", ["cbc", "glpsol", "highs", "scip"])
def test_a_program_that_only_its_integers_make_infeasible(solve, preset):
    assert solve(preset, "a.lp", lp("2 x = 1", "y <= 1")) == ("infeasible", None)


def test_clingo_takes_a_name_with_a_comma(solve):
    assert solve("clingo", "p.lp,v2", b"a. :- a.") == ("unsat", None)


PIGEONS = b"""hole(1..n). pigeon(1..n+4). { in(P,H) : hole(H) } 1 :- pigeon(P).
:- in(P,H), in(Q,H), P < Q. placed(P) :- in(P,_). :~ pigeon(P), not placed(P). [1,P]
"""
PIGEONS_MZN = b"""int: n; array[1..n + 4] of var 0..n: hole;
constraint forall(p, q in 1..n + 4 where p < q)(hole[p] = 0 \\/ hole[p] != hole[q]);
solve :: int_search(hole, input_order, indomain_max) minimize sum(h in hole)(h = 0);
"""


@pytest.mark.parametrize(
    ("preset", "model", "data", "impossible"),
    [
        ("clingo", ("m.lp", PIGEONS), ("d.lp", "#const n={}.{}"), ":- hole(1)."),
        ("minizinc", ("m.mzn", PIGEONS_MZN), ("d.mzn", "n = {};{}"), "constraint hole[1] > n;"),
    ],
)
def test_a_model_with_its_data(lab, installed, preset, model, data, impossible):
    installed(preset)

    def solve(size, more="", seconds=100):
        lab.instances(model[0], text=model[1])
        lab.instances(data[0], text=data[1].format(size, more))
        solver, paths = read_solver(preset, Path()), (Path("in", model[0]), Path("in", data[0]))
        with Runner() as runner, runner.scratch() as scratch:
            trial = Trial(
                runner, solver, instances.Instance.of(paths, scratch), Files.within(scratch)
            )
            run = replace(trial, cutoff=seconds).run(Limit(100))
        return solver.status(run).name, run.answer, run.objective, run.maximize

    assert solve(2) == ("OK", "optimal", 4, False)
    assert solve(2, impossible)[:3] == ("OK", "unsat", None)
    status, _, objective, _ = solve(14, seconds=2)
    assert (status, objective >= 4) == ("TIMEOUT", True)


def test_init_offers_the_minizinc_backends_that_work(lab, corras, installed):
    installed("minizinc", "fzn-gecode")
    lab.instances("m.mzn", text=PIGEONS_MZN)
    lab.instances("1.dzn", "2.dzn", text="n = 2;")
    lab.instances("list", text="m.mzn\t1.dzn\nm.mzn\t2.dzn\n")
    corras("init", "in").refused("--list")
    assert "gecode" in corras("init", "--list", "in/list", "--format", "json").json["solvers"]
    assert corras("collect", "solvers.yaml", "--list", "in/list", "-o", "out").code == 0
    assert {how for own in lab.statuses().values() for how in own.values()} == {"ok"}


def test_init_points_to_configure_with_one_solver(lab, corras, installed, monkeypatch):
    installed("z3")
    (lab.root / "z3").symlink_to(shutil.which("z3"))
    monkeypatch.setenv("PATH", os.fspath(lab.root))
    lab.instances("p", text=SMT)
    assert "corras configure solvers.yaml in --budget" in corras("init", "in").out


def market_split():
    """Easy to satisfy, and far too hard to prove optimal."""
    rng, columns = random.Random(0), [f"x{number}" for number in range(60)]
    lines = ["Minimize", " obj: " + " + ".join(f"s{row}" for row in range(7)), "Subject To"]
    for row in range(7):
        weights = [rng.randrange(1, 100) for _ in columns]
        terms = " + ".join(f"{w} {x}" for w, x in zip(weights, columns, strict=True))
        lines.append(f" c{row}: {terms} + s{row} = {sum(weights) // 2}")
    return "\n".join([*lines, "Binary", " " + " ".join(columns), "End", ""]).encode()


@pytest.mark.parametrize(
    "command",
    [
        "cbc {instance} maxNodes 1 solve",
        "cbc {instance} sec 0.05 solve",
        "glpsol --lp {instance} --tmlim 0",
        "highs --time_limit 0.05 {instance}",
        "scip -c 'set limits time 0.05' -c 'read {instance}' -c optimize -c quit",
    ],
)
def test_a_solver_that_stops_itself_has_not_solved(solve, command):
    assert solve(command, "hard.lp", market_split())[0] == "timeout"


def test_unknown_is_no_answer(solve):
    question = SMT + b"(assert (> x 1))(check-sat)"
    assert solve("cvc5 --rlimit-per=1 {instance}", "a.smt2", question)[0] == "other"


@pytest.mark.parametrize(
    ("content", "programs"),
    [(SAT, ("cadical", "minisat")), (SMT, ("z3", "cvc5")), (lp("x <= 1"), ("cbc", "glpsol"))],
)
def test_init_finds_the_solvers_that_work(lab, corras, installed, monkeypatch, content, programs):
    installed(*programs)
    (lab.root / "bin").mkdir()
    for program in programs:
        (lab.root / "bin" / program).symlink_to(shutil.which(program))
    for broken in ("kissat", "scip"):
        (lab.root / "bin" / broken).write_text("#!/bin/sh\necho SCIP Status [infeasible]; exit 10")
        (lab.root / "bin" / broken).chmod(0o755)
    monkeypatch.setenv("PATH", os.fspath(lab.root / "bin"))
    lab.instances("p", text=content)
    assert corras("init", "in", "--format", "json").json["solvers"] == list(programs)
    # A checkout or a copy loses the file's time, and leaves it unedited.
    (lab.root / "solvers.yaml").touch()
    assert corras("init", "in", "--cutoff", 50).code == 0
    written = yaml.safe_load((lab.root / "solvers.yaml").read_text())
    assert (written["cutoff"], tuple(written["solvers"])) == (50, programs)
    assert lab.collect().json["solvers"] == sorted(programs)
    edited = (lab.root / "solvers.yaml").read_text().replace("cutoff: 50", "cutoff: 5")
    (lab.root / "solvers.yaml").write_text(edited)
    corras("init", "in").refused("left as it is")
    assert (lab.root / "solvers.yaml").read_text() == edited


@pytest.mark.parametrize(("content", "message"), [(SMT, "apt install z3"), (b"a text", "mine:")])
def test_init_says_what_to_do_without_a_solver(lab, corras, monkeypatch, content, message):
    monkeypatch.setenv("PATH", os.fspath(lab.root))
    lab.instances("p", text=content)
    corras("init", "in").refused(message)
    assert not (lab.root / "solvers.yaml").exists()
