"""The work of reading a wide table grows only as its number of solvers does."""

import cProfile
import pstats

import numpy as np
import pytest

from corras_cli import DataOptions, load_scenario


def calls_to_read(path, solvers, group_by):
    times = np.minimum(np.exp(np.random.default_rng(0).normal(3, 2, (8, solvers))), 100)
    rows = [["instance", *(f"s{k}" for k in range(solvers))]]
    rows += ([f"i{n}", *(f"{time:.2f}" for time in row)] for n, row in enumerate(times))
    if group_by:
        rows = [[*row, family] for row, family in zip(rows, ["Family", *"abcdabcd"], strict=True)]
    path.write_text("\n".join(map(",".join, rows)))
    with cProfile.Profile() as profile:
        scenario = load_scenario(path, DataOptions(cutoff=100, group_by=group_by))
    assert len(scenario.solvers) == solvers
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("group_by", [None, "family"])
def test_ten_times_the_solvers_take_about_ten_times_the_calls(tmp_path, group_by):
    path = tmp_path / "runs.csv"
    _, few, many = (calls_to_read(path, solvers, group_by) for solvers in (5, 60, 600))
    assert many < 15 * few
