"""Each solver here prints a given text, and the test looks at what corras makes of it."""

import gzip
from dataclasses import replace

import highspy
import pytest

from corras_cli.portfolio.attempts import Attempt
from corras_cli.portfolio.collecting.jobs import Tool
from corras_cli.portfolio.collecting.keys import basis
from corras_cli.portfolio.collecting.migration import misread
from corras_cli.portfolio.config import read_solver
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers import instances
from corras_cli.portfolio.solvers.instances import BrokenInstanceError, Instance
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.portfolio.solvers.solver import UNSUITED, Run
from corras_cli.portfolio.solvers.trial import Trial

CNF = "p cnf 3 2\n1 2 0\n-1 3 0\n"
WCNF = "p wcnf 2 3 10\n10 1 2 0\n3 -1 0\n2 -2 0\n"
LP = """Maximize
 gain: 3 x + y + 10
Subject To
 room: 3 x + 7 y <= 10
 switch: y - 1000000 on <= 0
Bounds
 x <= 2
General
 x
Binary
 on
End
"""
SCRIPT = "(set-logic ALL)(check-sat)\n( check-sat )(check-sat-assuming ())"


@pytest.fixture(scope="module")
def runner():
    with Runner() as runner:
        yield runner


@pytest.fixture
def instance(tmp_path, runner):
    with runner.scratch() as scratch:

        def instance(content, name="a"):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            return Instance(tmp_path / name, Files.within(scratch).folder)

        yield instance


@pytest.fixture
def attempt(runner, instance, tmp_path):
    def attempt(content, stdout, output="", **keys):
        script = 'printf %s "$1"; printf %s "$2" > "$3"'
        command = ["sh", "-c", script, "{instance}", stdout, output, "{output}"]
        solver, given = read_solver({"command": command, **keys}, tmp_path), instance(content)
        run = Trial(runner, solver, given, Files.within(given.scratch)).run(Limit(100))
        return Attempt.of("solver", solver, run)

    return attempt


def verdict(attempt):
    return "checked" if attempt.verified else attempt.status.name.lower()


@pytest.mark.parametrize(
    ("stdout", "output", "expected"),
    [
        ("v -1 2\nv -3 0\n", "", "checked"),
        ("v -1 2 0\n", "", "checked"),
        ("v 1 2 -3 0\nc another\nv 1 2 3 0\n", "", "checked"),
        ("", "SAT\n-1 2 3 0\n", "checked"),
        ("v 1 2 -3 0\n", "", "wrong"),
        ("v 1 -1 2 3 0\n", "", "wrong"),
        ("", "SAT\n-1 -2 3 0\n", "wrong"),
        ("", "", "ok"),
        ("v 1 0\n", "", "ok"),
        ("v x1 -x2\n", "", "ok"),
    ],
)
def test_an_assignment_must_satisfy_the_formula(attempt, stdout, output, expected):
    assert verdict(attempt(CNF, f"s SATISFIABLE\n{stdout}", output)) == expected


def test_a_maxsat_solver_may_falsify_clauses_of_a_cnf(attempt):
    assert verdict(attempt(CNF, "o 1\ns OPTIMUM FOUND\nv 1 2 -3 0\n")) == "ok"


@pytest.mark.parametrize(
    ("stdout", "expected"),
    [
        ("o 2\nv -1 2 0", "checked"),
        ("o 2\nv 01", "checked"),
        ("o 3\nv 10", "checked"),
        ("o 2\nv 1 -2 0", "wrong"),
        ("o 0\nv 00", "wrong"),
        ("o 2\nv 2", "ok"),
    ],
)
def test_a_maxsat_solution_must_have_its_cost(attempt, stdout, expected):
    assert verdict(attempt(WCNF, f"s OPTIMUM FOUND\n{stdout}\n")) == expected


def test_bits_with_spaces_between_them_are_not_taken_for_literals(attempt):
    found = attempt("h -1 0\nh 2 0\n1 -2 0\n", "o 1\ns OPTIMUM FOUND\nv 0 1\n")
    assert verdict(found) == "ok"


FORMS = {
    "cbc": "Optimal - objective value 1\n 0 x {} 0\n 1 y {} 0\n 2 on {} 0\n",
    "scip": "solution status: optimal\nobjective value: 1\nx {} \t(obj:3)\ny {}\non {}\n",
    "highs": "Model status\nOptimal\n\n# Primal solution values\nFeasible\nObjective 1\n"
    "# Columns 3\nx {}\ny {}\non {}\n# Rows 2\n",
    "glpsol": "Problem:\nRows:\nColumns:\nNon-zeros:\nStatus:     INTEGER OPTIMAL\n\n"
    "   No. Column name\n------\n     1 x  *  {}\n     2 y  {}\n     3 on  *  {}\n\n",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("values", "objective", "expected"),
    [
        ((2, 0.57142857, 1), 16.57142857, "checked"),
        ((2, 0.58, 1), 16.58, "wrong"),
        ((1.5, 0, 0), 14.5, "wrong"),
        ((3, 0, 0), 19, "wrong"),
        ((2, 0, 0), 17, "wrong"),
        ((2, "nan", 0), 16, "wrong"),
        ((2, "inf", 0), 16, "wrong"),
        # Within the tolerance of integrality, this binary would open its row.
        ((2, 0.5, 5e-7), 16.5, "ok"),
        ((2, 0.571435, 1), 16.571435, "ok"),
        ((2, 0.5714, 1), 16.57142857, "ok"),
        ((2, 0.6, 1), 16.57142857, "ok"),
        ((2, 0.57142857, 1), 16.57, "ok"),
    ],
)
def test_a_programs_solution_must_be_feasible_and_have_its_objective(
    attempt, form, values, objective, expected
):
    found = attempt(LP, f"cost {objective}\n", FORMS[form].format(*values), objective=r"cost (\S+)")
    assert verdict(found) == expected


@pytest.mark.parametrize(
    "output", ["", "x=9\n", FORMS["cbc"].replace(" y ", " C2 ").format(9, 9, 9)]
)
def test_a_solution_that_cant_be_read_stands_unchecked(attempt, output):
    assert verdict(attempt(LP, "", output)) == "ok"


@pytest.mark.parametrize(("weight", "expected"), [("1e9", "ok"), ("1e6", "wrong")])
def test_a_value_that_was_left_out_may_be_tiny(attempt, weight, expected):
    program = f"Minimize\n o: y\nSubject To\n c: {weight} x >= 1\nEnd\n"
    assert verdict(attempt(program, "", "objective value: 0\n")) == expected


@pytest.mark.parametrize("name", ["corras_one", "quadobjvar"])
def test_a_column_may_be_named_like_one_that_is_added(attempt, name):
    program = f"Minimize\n o: {name}\nSubject To\n c: {name} >= 2\nEnd\n"
    assert verdict(attempt(program, "", f"objective value: 2\n{name} 2\n")) == "checked"


@pytest.mark.parametrize("word", ["infeasible", "Infeasible", "UNBOUNDED"])
def test_an_answer_without_a_solution_has_no_objective(attempt, word):
    patterns = {"answer": r"Status: (\w+)", "objective": r"Objective: (\S+)"}
    found = attempt(LP, f"Status: {word}\nObjective: 0\n", **patterns)
    assert (found.answer, found.objective) == (word, None)


def test_several_files_have_the_features_of_text_whatever_the_first_is(lab, corras):
    lab.instances("a.cnf", "a.assumptions", text=CNF)
    lab.instances("list", text="a.cnf\ta.assumptions\n")
    lab.configure("auto", one="exit 10")
    assert corras("collect", "solvers.yaml", "--list", "in/list", "-o", "out").code == 0
    assert "text_lines" in lab.scenario().features.names


def test_a_checked_solution_refutes_the_majority(lab):
    solvers = {"one": "exit 20", "two": "exit 20", "right": "echo v -1 2 0; exit 10"}
    lab.instances("a.cnf", text=CNF)
    lab.configure("none", **solvers)
    lab.collect()
    assert lab.statuses()["a.cnf"] == {"one": "wrong", "two": "wrong", "right": "ok"}
    lab.configure("none", {"check": "none"}, **solvers)
    lab.collect("--redo", "right")
    assert lab.statuses()["a.cnf"] == {"one": "ok", "two": "ok", "right": "wrong"}


@pytest.mark.parametrize(
    ("stdout", "status", "answer", "answered"),
    [
        ("sat\nunsat\nsat\n", "ok", "sat,unsat,sat", 3),
        ('sat\n(error "proof is not available")\nsat\nsat\n(error "x")\n', "ok", "sat,sat,sat", 3),
        ("sat\nunsat\n", "other", "unknown", 2),
        ("sat\nunknown\nsat\n", "other", "unknown", 2),
        ('sat\n(error "unknown constant")\nsat\nsat\n', "crash", "error", 1),
    ],
)
def test_each_query_must_be_answered(attempt, stdout, status, answer, answered):
    found = attempt(SCRIPT, stdout, preset="z3")
    assert (verdict(found), found.answer, found.run.answered) == (status, answer, answered)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("=====UNKNOWN=====", "other"),
        ("[timeout]", "timeout"),
        ("*** Unknown. ***", "other"),
        ("=====ERROR=====", "crash"),
        ("3 unknown options", "ok"),
        ("timeout: 60", "ok"),
    ],
)
def test_a_word_of_failure_counts_whatever_surrounds_it(attempt, line, expected):
    assert verdict(attempt("a puzzle", f"start\n{line}\n")) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.cnf", "p cnf 2 4\n1 2 0\n1 -2"),
        ("a.cnf", "p cnf 2 2\n1 2 0\n\0\0\0"),
        ("a.cnf", ""),
        ("a.cnf", "p cnf 20 91\n"),
        ("a.wcnf", "h 1 2 0\n3 -1"),
        ("a.smt2", "(check-sat)(assert (> x"),
        ("a.smt2", '(check-sat)(echo "a'),
        ("a.lp", LP.removesuffix("End\n")),
        ("a.mps", "NAME\nROWS\n N obj\nCOLUMNS\n x obj 1\n"),
        ("a.cnf.gz", gzip.compress(CNF.encode())[:-6]),
        ("a.txt.gz", gzip.compress(b"words\n" * 10**5)[:-6]),
    ],
    ids=lambda value: value[:12],
)
def test_a_broken_file_is_named(instance, runner, name, content):
    with pytest.raises(BrokenInstanceError, match=name):
        instance(content, name).read(runner)


@pytest.mark.parametrize(
    ("content", "preset"),
    [
        ("p cnf 2 2\n1 0\nx1 2 0\n", "cadical"),
        ("p cnf 2 2\n1 0\nk 2 1 2 0\n", "cadical"),
        (LP.replace("End", "General Constraints\n g: x = MAX ( y , 3 )\nEnd"), "cbc"),
        (LP.replace("Bounds", " i: on = 1 -> x <= 1\nBounds"), "cbc"),
        ("Min\n o: [ 2 x^2 + 2 y^2 + 10 x * y ] / 2\nst\n c: x + y <= 5\nEnd\n", "highs"),
        ("Max\n o: x\nst\n c: x <= 5\nBounds\n -5 <= x <= -2\nSemi-continuous\n x\nEnd\n", "scip"),
        ("Max\n o: sos + z\nst\n c: sos + z <= 2.5\nGenerals\nsos\nz\nEnd\n", "scip"),
        ('(set-option :regular-output-channel "stderr")(check-sat)', "z3"),
    ],
)
def test_a_file_beyond_a_preset_still_goes_to_other_commands(attempt, content, preset):
    assert verdict(attempt(content, "s SATISFIABLE\n")) == "ok"
    assert verdict(attempt(content, "s SATISFIABLE\n", preset=preset)) == "not_applicable"


def test_a_convex_objective_needs_no_dominant_diagonal(instance, runner):
    text = "Max\n o: [ -2 x^2 - 8 x * y - 8 y^2 ] / 2\nst\n c: x + y >= 5\nEnd\n"
    assert "nonconvex_objective" not in instance(text).read(runner).constructs


@pytest.mark.parametrize(
    ("script", "stdout"),
    [('(echo "sat")', "sat\n"), ('(check-sat)(echo "so\nunsat")', "sat\nso\nunsat\n")],
)
def test_an_echo_is_no_answer(attempt, script, stdout):
    assert verdict(attempt(script, stdout, preset="z3")) != "ok"


def test_rows_of_numbers_may_be_a_format_of_the_users_own(attempt):
    assert verdict(attempt("-1 2 0\n" * 60 + "1.5 2\n", "")) == "ok"


def test_a_large_program_is_read_alike_by_another_process(instance, runner, monkeypatch):
    small = instance(LP).read(runner)
    monkeypatch.setattr(instances, "LARGE_BYTES", 0)
    large = instance(LP).read(runner)
    assert (large.constructs, large.parsed.names) == (small.constructs, small.parsed.names)
    with pytest.raises(BrokenInstanceError, match="no End line"):
        instance(LP[:-4]).read(runner)


def test_a_model_in_memory_is_written_with_all_that_it_has(tmp_path, instance, runner):
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(instance(LP, "a.lp").path))
    written = Instance.of(highs, Files.within(tmp_path).folder)
    objective = highspy.HighsLinearObjective()
    objective.coefficients = [1, 1, 1]
    highs.addLinearObjective(objective)
    with pytest.raises(ValueError, match="addLinearObjective"):
        Instance.of(highs, tmp_path)
    highs = highspy.Highs()
    highs.silent()
    with pytest.raises(ValueError, match="no variables"):
        Instance.of(highs, tmp_path)
    highs.readModel(str(written.path))
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(16 + 4 / 7)


@pytest.mark.parametrize(
    ("preset", "content", "answer", "construct"),
    [
        ("cbc", LP, "optimal", "lp_constant"),
        ("scip", LP, "optimal", None),
        ("cbc", LP.replace(" + 10", ""), "optimal", None),
        (
            "glpsol",
            "NAME\nOBJSENSE\n MAX\nROWS\n N o\nCOLUMNS\n x o 1\nRHS\nENDATA",
            UNSUITED,
            "objsense",
        ),
        ("cvc5", SCRIPT, "sat", "several_queries"),
        ("cvc5", SCRIPT, "sat,sat,sat", None),
        ("cvc5", "(check-sat)(get-info :reason-unknown)", "error", "information"),
        ("cvc5", "(assert nothing)(check-sat)", "error", None),
        ("z3", "p cnf 2 3\n1 2 0\n-1 0\n-2", "sat", "no_last_zero"),
        ("z3", "p cnf 2 9\n1 2 0\n%\n0\n", "sat", None),
    ],
)
def test_a_stored_run_is_measured_again_only_if_it_may_be_misread(
    instance, runner, tmp_path, preset, content, answer, construct
):
    solver, contents = read_solver(preset, tmp_path), instance(content).read(runner)
    stored = Run.not_made(answer)
    assert misread(solver, stored, contents) == construct
    assert misread(solver, replace(stored, examined=True), contents) is None


def test_highs_has_one_thread_unless_the_user_says_otherwise(tmp_path):
    def threads(**keys):
        words = read_solver({"preset": "highs", **keys}, tmp_path).command.words
        return [words[place + 1] for place, word in enumerate(words) if word == "--threads"]

    assert (threads(), threads(args="--threads 4")) == (["1"], ["4"])


KEYED_WORDS = {
    "cadical": "-q -t {cutoff} --seed={seed} ARGS {instance}",
    "kissat": "--time={cutoff} --seed={seed} ARGS {instance}",
    "minisat": "-verb=0 -cpu-lim={cutoff} -rnd-seed={seed} ARGS {instance} {output}",
    "cryptominisat": "--verb 0 --maxtime {cutoff} --random {seed} ARGS {instance}",
    "picosat": "-L {cutoff} -s {seed} ARGS {instance}",
    "clasp": "--time-limit={cutoff} --seed={seed} ARGS {instance}",
    "depqbf": "--max-secs={cutoff} ARGS {instance}",
    "z3": "{options} -T:{cutoff} smt.random_seed={seed} sat.random_seed={seed} ARGS {instance}",
    "cvc5": "--lang=smt2 {options} --tlimit={cutoff_ms} --seed={seed} ARGS {instance}",
    "cbc": "{instance} {options} timeMode elapsed sec {cutoff_ms}e-3 randomCbcSeed {seed} ARGS "
    "solve solu {output}",
    "glpsol": "{options} --tmlim {cutoff} ARGS {instance} -o {output}",
    "highs": "--time_limit {cutoff_ms}e-3 --random_seed {seed} --solution_file {output} ARGS "
    "{instance}",
    "scip": "-c set limits time {cutoff_ms}e-3 -c set randomization randomseedshift {seed} ARGS "
    '-c read "{instance}" -c optimize -c write solution "{output}" -c quit',
    "minizinc": "ARGS {instance}",
    "clingo": "ARGS {instance}",
}


@pytest.mark.parametrize("name", KEYED_WORDS)
def test_mending_a_preset_repeats_no_stored_run(tmp_path, name):
    """If this fails, add the preset's former arguments to `_FIRST_ARGUMENTS`."""
    solver = read_solver({"preset": name, "args": "ARGS"}, tmp_path)
    words = basis(Tool(name, solver, 1), None, scored=False)[1]
    assert " ".join(words[1:]) == KEYED_WORDS[name]


def test_several_files_are_a_word_each_or_named_singly(tmp_path):
    command = read_solver("solve -d {instance2} --file={instance}", tmp_path).command
    words = command.launch({"instance": ("m", "d")}).arguments
    assert words == ["solve", "-d", "d", "--file=m", "--file=d"]
    with pytest.raises(ValueError, match="has 1 file"):
        command.launch({"instance": ("m",)})
