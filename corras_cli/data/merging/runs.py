"""The runs of several files as one list, with each conflict between them named."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError, counted, listed, quoted, raise_all
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import Records, unsolved
from corras_cli.io.files import limits
from corras_cli.io.tabular.columns import locate
from corras_cli.scenario import Provenance, Scenario, Status


def records_of(source: str, scenario: Scenario) -> Records:
    instance, solver, repetition = made = np.nonzero(scenario.statuses != Status.NOT_RUN)
    runs = instance, solver, scenario.measured[made], scenario.statuses[made], repetition
    names = scenario.instances, scenario.solvers
    return Records(*names, *runs, source, scenario.provenance, scenario.measure.unit)


def _check_related(batches: Sequence[Records]) -> None:
    """Stop at files that no instance or solver links, as they likely spell names differently."""
    first, *apart = batches
    instances, solvers = set(first.instances), set(first.solvers)

    def is_linked(own: Records) -> bool:
        return not (instances.isdisjoint(own.instances) and solvers.isdisjoint(own.solvers))

    while linked := [batch for batch in apart if is_linked(batch)]:
        for batch in linked:
            instances.update(batch.instances)
            solvers.update(batch.solvers)
            apart.remove(batch)
    # A misspelled --only leaves no solver in any file, and gets a message of its own.
    if apart and any(batch.solvers for batch in batches):
        both = " and ".join(
            f"{batch.source} ({listed(batch.solvers, 2)} on {listed(batch.instances, 1)})"
            for batch in (first, apart[0])
        )
        raise InputError(
            f"{both} share no instance and no solver. Write the names the same way in both, or "
            "use them apart."
        )


def _unit(batches: Sequence[Records]) -> str | None:
    units = {batch.unit: batch.source for batch in batches if batch.unit}
    if len(units) > 1:
        stated = ", ".join(f"{source} in {unit}" for unit, source in units.items())
        raise InputError(f"The times are in different units: {stated}. Convert them to one.")
    return next(iter(units), None)


def _provenance(each: Sequence[Provenance], solvers: Sequence[str]) -> Provenance:
    used: dict[str, dict[str, None]] = {}
    for role, column in (pair for own in each for pair in own.used.items()):
        used.setdefault(role, {})[column] = None
    return Provenance(
        " and ".join(sorted({own.layout for own in each})),
        {role: ", ".join(columns) for role, columns in used.items()},
        {name: why for own in each for name, why in own.left_out.items() if name not in solvers},
        notes=tuple(note for own in each for note in own.notes),
        starved=sum((Counter(own.starved) for own in each), Counter()),
    )


def _all_runs(each: Sequence[Records]) -> tuple[Records, Array]:
    """Return all of the runs, and the batch that each is from."""
    instances = tuple(sorted({name for own in each for name in own.instances}))
    solvers = tuple(sorted({name for own in each for name in own.solvers}))
    if len(instances) * len(solvers) > limits.CELLS:
        raise InputError(f"Together the files are past the limit of {limits.CELLS:,} runs.")
    origin = np.repeat(np.arange(len(each)), [len(own.value) for own in each])
    repetition = np.concatenate([own.repetition for own in each])
    records = Records(
        instances,
        solvers,
        instance=np.concatenate([locate(own.instances, instances)[own.instance] for own in each]),
        solver=np.concatenate([locate(own.solvers, solvers)[own.solver] for own in each]),
        value=np.concatenate([own.value for own in each]),
        status=np.concatenate([own.status for own in each]),
        # Each batch's repetitions come after those of the one before it.
        repetition=origin * (repetition.max(initial=0) + 1) + repetition,
        source=f"The data of {listed((own.source for own in each), 3)}",
        provenance=_provenance([own.provenance for own in each], solvers),
        unit=_unit(each),
    )
    return records, origin


def _are_repetitions(one: Records, other: Records) -> bool:
    return bool(one.seeds and other.seeds) and one.seeds.isdisjoint(other.seeds)


def _counted_values(records: Records, cutoff: float | None) -> Array:
    """Return each run's value, or NaN for a failure. A timeout keeps its score, if it has one."""
    failed = unsolved(records.value, records.status, cutoff)
    if cutoff is None:
        failed &= records.status != Status.TIMEOUT
    return np.where(failed, np.nan, records.value)


def _outcomes(values: Array) -> list[str]:
    """Describe runs in words that are equal wherever the runs count the same."""
    return sorted("a failure" if math.isnan(v) else f"{v:.12g}" for v in values.tolist())


def _shared_runs(records: Records, origin: Array, count: int) -> Iterable[dict[int, list[int]]]:
    """Map batches to their rows, for each instance and solver that several batches have."""
    pair = records.instance * len(records.solvers) + records.solver
    pairs, holders = np.unique(np.unique(pair * count + origin) // count, return_counts=True)
    shared: dict[int, dict[int, list[int]]] = {}
    for row in np.flatnonzero(np.isin(pair, pairs[holders > 1])).tolist():
        shared.setdefault(pair[row], {}).setdefault(origin[row], []).append(row)
    return shared.values()


def _copies(
    records: Records, origin: Array, batches: Sequence[Records], cutoff: float | None
) -> Array:
    """Mark the runs that an earlier file has too. Files that disagree on a run are an error."""
    copies, values = np.zeros(len(origin), bool), _counted_values(records, cutoff)
    clashes: dict[tuple[str, str], list[str]] = {}
    for rows_of in _shared_runs(records, origin, len(batches)):
        kept: dict[Records, list[str]] = {}
        for number, rows in rows_of.items():
            batch, ours = batches[number], _outcomes(values[rows])
            earlier = next((other for other in kept if not _are_repetitions(batch, other)), None)
            if earlier is None:
                kept[batch] = ours
                continue
            copies[rows] = True
            if kept[earlier] != ours:
                solver, instance = records.solver[rows[0]], records.instance[rows[0]]
                clashes.setdefault((earlier.source, batch.source), []).append(
                    f"{quoted(records.solvers[solver])} on {quoted(records.instances[instance])} "
                    f"({', '.join(kept[earlier][:3])} against {', '.join(ours[:3])})"
                )
    problems = [
        f"{first} and {second} disagree on {counted(len(runs), 'run')}, such as {runs[0]}. Remove "
        "those from one file, or rename a solver that has changed. If they are repetitions, "
        "number them apart in a `repetition` column of each table. If each file has one solver's "
        "runs, name its column of times with --time-column."
        for (first, second), runs in clashes.items()
    ]
    raise_all("The data", problems)
    return copies


def merge_runs(batches: Sequence[Records], options: DataOptions) -> tuple[Records, Array]:
    """Return the runs of all batches, one per file, and an N × K mask of those that were due.

    A table of several solvers speaks only of its own instances, and that of one solver of all.
    """
    _check_related(batches)
    records, origin = _all_runs(batches)
    planned = np.zeros((len(records.instances), len(records.solvers)), bool)
    for own in (batch for batch in batches if batch.provenance.layout != "ASlib"):
        rows = locate(own.instances, records.instances) if len(own.solvers) > 1 else slice(None)
        for column in locate(own.solvers, records.solvers):
            planned[rows, column] = True
    kept = np.ones(len(origin), bool)
    made = records.status != Status.NOT_RUN
    kept[made] = ~_copies(records.take(made), origin[made], batches, options.cutoff)
    return records.take(kept), planned
