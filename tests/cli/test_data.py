import pandas as pd

from corras_cli import DataOptions
from corras_cli.cli.commands.sweep import load_each


def test_a_partitioned_table_is_swept_with_the_other_tables(tmp_path):
    runs = pd.DataFrame({"instance": list("pqpq"), "solver": list("aabb"), "time": [1.5, 2, 3, 4]})
    runs.to_parquet(tmp_path / "runs", partition_cols=["solver"])
    runs.assign(solver=list("ccdd")).to_csv(tmp_path / "more.csv", index=False)
    (scenario,) = load_each([tmp_path / "runs", tmp_path / "more.csv"], DataOptions(cutoff=10))
    assert scenario.solvers == ("a", "b", "c", "d")
