"""The work of reading a wide table grows only as its number of solvers does."""

import cProfile
import pstats

import numpy as np

from corras_cli import DataOptions, load_scenario


def calls_to_read(path, solvers):
    times = np.minimum(np.exp(np.random.default_rng(0).normal(3, 2, (8, solvers))), 100)
    rows = [",".join([f"i{n}", *(f"{time:.2f}" for time in row)]) for n, row in enumerate(times)]
    path.write_text("\n".join([",".join(["instance", *(f"s{k}" for k in range(solvers))]), *rows]))
    with cProfile.Profile() as profile:
        scenario = load_scenario(path, DataOptions(cutoff=100))
    assert len(scenario.solvers) == solvers
    return pstats.Stats(profile).total_calls


def test_ten_times_the_solvers_take_about_ten_times_the_calls(tmp_path):
    _, few, many = (calls_to_read(tmp_path / "runs.csv", solvers) for solvers in (5, 60, 600))
    assert many < 15 * few
