"""The built-in features: how well they select, and how long they take.

python benchmarks/features.py regex DIR   # DIR has runtimes.csv and instances.tar.xz
python benchmarks/features.py sat [FEATURES.csv]   # to compare with another extractor's table
python benchmarks/features.py gbdc | scale | select
"""

import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from statistics import mean, median

import numpy as np
from harness import CORRAS, print_header, print_row, timed

from corras_cli import Scenario, Settings, cross_validate, load_scenario
from corras_cli.features.extraction import extract, extractor_command
from corras_cli.features.kinds import newest

SAT = Path(__file__).parents[1] / "examples" / "sat"
MB = 10**6
Rng = np.random.Generator


def random_clauses(rng: Rng, count: int, variables: int) -> Iterator[str]:
    """Mostly of two and three literals, as in competition instances."""
    literals = rng.integers(1, variables + 1, (count, 8)) * rng.choice([-1, 1], (count, 8))
    sizes = rng.choice([2, 3, 4, 8], count, p=[0.5, 0.35, 0.1, 0.05])
    for row, size in zip(literals, sizes.tolist(), strict=True):
        yield f"{' '.join(map(str, row[:size].tolist()))} 0\n"


def cnf(rng: Rng, size: int) -> Iterator[str]:
    yield f"p cnf {size // 100} {size // 22}\n"
    yield from random_clauses(rng, size // 22, size // 100)


def circuit(rng: Rng, size: int) -> Iterator[str]:
    """And-gates on recent outputs: local, and full of long chains."""
    gates = size // 60
    yield f"p cnf {gates + 100} {3 * gates}\n"
    for out, (a, b) in enumerate(rng.integers(1, 100, (gates, 2)).tolist(), 101):
        yield f"-{out} {out - a} 0\n-{out} {out - b} 0\n{out} -{out - a} -{out - b} 0\n"


def wcnf(rng: Rng, size: int) -> Iterator[str]:
    for number, clause in enumerate(random_clauses(rng, size // 24, size // 100)):
        yield f"{'h' if number % 4 else number % 97 + 1} {clause}"


def qdimacs(rng: Rng, size: int) -> Iterator[str]:
    lines, blocks = cnf(rng, size), np.array_split(np.arange(1, size // 100 + 1), 5)
    yield next(lines)
    for quantifier, block in zip("eaeae", blocks, strict=True):
        yield f"{quantifier} {' '.join(map(str, block.tolist()))} 0\n"
    yield from lines


def smt(rng: Rng, size: int) -> Iterator[str]:
    count = size // 100
    yield "(set-logic QF_LIA)\n"
    yield from (f"(declare-fun x{n} () Int)\n" for n in range(count))
    for a, b, c, d in rng.integers(0, count, (count, 4)).tolist():
        yield f"(assert (or (<= (+ x{a} (* 3 x{b})) {d}) (not (= x{c} x{a}))))\n"
    yield "(check-sat)\n"


def mip(rng: Rng, size: int) -> Iterator[str]:
    columns, rows = size // 125, size // 250
    yield "NAME random\nROWS\n N cost\n"
    yield from (f" L r{n}\n" for n in range(rows))
    yield "COLUMNS\n"
    for column, first in enumerate(rng.integers(0, rows - 40, columns).tolist()):
        yield f" x{column} cost {-1 - column % 9}\n"
        yield from (f" x{column} r{first + 7 * n} {n + 0.5}\n" for n in range(5))
    yield "RHS\n"
    yield from (f" rhs r{n} 10\n" for n in range(rows))
    yield "ENDATA\n"


WRITERS = {"cnf": cnf, "wcnf": wcnf, "qdimacs": qdimacs, "mip": mip, "smt": smt, "text": smt}


def written(path: Path, writer: Callable[[Rng, int], Iterator[str]], size: int) -> Path:
    with path.open("w") as file:
        file.writelines(writer(np.random.default_rng(0), size))
    return path


def cpu_seconds(function: Callable[..., object], *arguments: object) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def peak_mib(*command: object) -> float:
    """Through a small process, since a child's peak starts at its parent's size."""
    script = "import sys, harness; print(harness.timed(*sys.argv[1:]).mib)"
    with chdir(Path(__file__).parent):
        return float(timed(sys.executable, "-c", script, *command).out)


def print_quality(title: str, scenario: Scenario, seeds: int) -> None:
    results = [cross_validate(scenario, Settings(seed=seed)) for seed in range(seeds)]
    rows = "top_pick", "schedule"
    gaps = (mean(one.gap_closed(one.outcomes[row]) for one in results) for row in rows)
    print_row(title, *gaps, mean(one.kendall_tau for one in results))


def regex(work: Path, directory: str) -> None:
    with tarfile.open(Path(directory, "instances.tar.xz")) as archive:
        archive.extractall(work, filter="data")
    print_header("features", "top pick", "schedule", "τ")
    for kind in ("smt", "text"):
        timed(CORRAS, "features", work / "instances", "--kind", kind, "-o", table := work / kind)
        runs = Path(directory, "runtimes.csv")
        print_quality(kind, load_scenario(runs, features=table, cutoff=120), seeds=3)


def sat(work: Path, *others: str) -> None:
    timed(sys.executable, SAT / "generate.py", work / "instances")
    for kind in ("cnf", "text"):
        timed(CORRAS, "features", work / "instances", "--kind", kind, "-o", work / kind)
    print_header("features", "top pick", "schedule", "τ")
    for table in (work / "cnf", work / "text", *map(Path, others)):
        print_quality(table.name, load_scenario(SAT / "runtimes.csv", features=table, cutoff=3), 5)


def against_gbdc(work: Path) -> None:
    import gbdc

    print_header("file", "MB", "corras, CPU s", "gbdc, CPU s", "times as fast")
    for title, writer in (("random", cnf), ("circuit", circuit)):
        path = written(work / "a.cnf", writer, 50 * MB)
        ours = cpu_seconds(extract, path, newest("cnf"))
        theirs = cpu_seconds(gbdc.extract_base_features, str(path))
        print_row(title, round(path.stat().st_size / MB), ours, theirs, theirs / ours)


def scale(work: Path) -> None:
    print_header("kind", "MB", "MB/s", "MB", "MB/s", "time per byte, large/small", "peak MiB")
    for kind, writer in WRITERS.items():
        sizes, speeds = [], []
        for size in (5 * MB, 50 * MB):
            path = written(work / "instance", writer, size)
            sizes.append(path.stat().st_size / MB)
            speeds.append(sizes[-1] / cpu_seconds(extract, path, newest(kind)))
        memory = peak_mib(*extractor_command(newest(kind)), path)
        cells = (round(cell) for pair in zip(sizes, speeds, strict=True) for cell in pair)
        print_row(kind, *cells, speeds[0] / speeds[1], round(memory))


def select(work: Path) -> None:
    print_header("kind", "a table's row, CPU s", "a file, CPU s", "file/row")
    for kind in ("cnf", "smt"):
        (folder := work / kind).mkdir()
        sizes = np.linspace(10_000, 30_000, 60).astype(int).tolist()
        files = [written(folder / f"{size}.{kind}", WRITERS[kind], size) for size in sizes]
        lines = (f"{p.name},{n + 1},{60 - n}\n" for n, p in enumerate(files))
        (runs := work / "runs.csv").write_text("".join(["instance,a,b\n", *lines]))
        model, row = work / f"{kind}.pkl", work / f"{kind}.csv"
        timed(CORRAS, "fit", runs, "--instances", folder, "--cutoff", 100, "-o", model)
        timed(CORRAS, "features", files[30], "-o", row)
        # In turns, so that other work on the machine slows both alike.
        pairs = [
            [timed(CORRAS, "select", model, given, "--best").cpu for given in (row, files[30])]
            for _ in range(21)
        ]
        table, file = map(median, zip(*pairs, strict=True))
        print_row(kind, table, file, file / table)


if __name__ == "__main__":
    parts = {"regex": regex, "sat": sat, "gbdc": against_gbdc, "scale": scale, "select": select}
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](Path(scratch), *sys.argv[2:])
