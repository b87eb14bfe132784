"""Sparkle's tables, which have a row per objective and name an instance by its set too."""

from collections.abc import Iterator, Sequence

from corras_cli.errors import InputError, quoted
from corras_cli.io.tabular.table import Row

INSTANCE_KEYS = ["InstanceSet", "Instance"]
RUN_KEYS = (["Objective", *INSTANCE_KEYS, "Run"], ["Objective", "Instance", "Run"])
"""These are the first columns' titles, in a table of features and in one of performance."""


def _solvers(keys: int, levels: Sequence[list[str]]) -> dict[int, str]:
    """Map each column that holds values to its solver. The other columns hold seeds."""
    return {
        place: "/".join([solver, *(name for name in configuration if name != "Default")])
        for place, (solver, *configuration, kind) in enumerate(zip(*levels, strict=True), keys)
        if kind == "Value"
    }


def _objective(title: str) -> str:
    """Drop a title's marks, except from a mere metric, which must not be taken for the time."""
    name, *marks = title.split(":")
    return title if "metric" in marks and name != "status" else name


def row_per_run(
    keys: int, levels: Sequence[list[str]], rows: Iterator[Row], source: str
) -> tuple[list[str], Iterator[Row]]:
    solvers, width = _solvers(keys, levels), keys + len(levels[0])
    runs: dict[tuple[str, str, str], tuple[int, dict[str, str]]] = {}
    for line, row in rows:
        # The configurations follow the table, in lines that start with $.
        if row[0].startswith("$") or not any(row):
            continue
        if len(row) < width or any(row[width:]):
            raise InputError(
                f"{source}: line {line} has {len(row)} cells, and the header has {width}. "
                "Complete or remove the line."
            )
        objective, instance = _objective(row[0]), "/".join(row[1 : keys - 1])
        for place, solver in solvers.items():
            if row[place]:
                _, values = runs.setdefault((instance, solver, row[keys - 1]), (line, {}))
                if values.setdefault(objective, row[place]) != row[place]:
                    raise InputError(
                        f"{source}: line {line} gives {quoted(solver)} another {objective} on "
                        f"{quoted(instance)} than an earlier line. Remove one of the two."
                    )
    objectives = list(dict.fromkeys(name for _, values in runs.values() for name in values))
    return ["instance", "solver", "repetition", *objectives], (
        (line, [*run, *(values.get(name, "") for name in objectives)])
        for run, (line, values) in runs.items()
    )
