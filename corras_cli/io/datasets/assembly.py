"""From a list of runs to a scenario, by the same rules for every kind of input."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress
from pathlib import PurePosixPath

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.measure import Measure
from corras_cli.errors import InputError, counted, listed, quoted
from corras_cli.io.datasets.cutoffs import apply_cutoff
from corras_cli.io.datasets.features import match_rows, read_features
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import Records, to_arrays
from corras_cli.io.tabular.table import Table
from corras_cli.scenario import Features, Scenario, Status

_NEVER_RUN = "never run"
_REASONS_FOR_SOLVERS = ("--only", "--exclude", _NEVER_RUN)
"""What is left out for one of these reasons is a real solver."""

Keyed = tuple[Table, Sequence[str]]
"""This is a table with the titles of the columns that name its instances."""


def _settle_gaps(statuses: Array, gaps: Array, records: Records, options: DataOptions) -> None:
    """Apply --missing, or ask for it: with blanks for timeouts, the worst solver looks best."""
    gaps &= statuses[..., 0] == Status.NOT_RUN
    declared = (records.status == Status.NOT_RUN) & ~np.isnan(records.value)
    gaps[records.instance[declared], records.solver[declared]] = False
    if options.missing == "timeout":
        statuses[..., 0][gaps] = Status.TIMEOUT
    elif not (options.missing or options.quality) and gaps.any() and statuses.max() == Status.OK:
        raise InputError(
            f"{records.source} lacks {counted(int(gaps.sum()), 'run')} and shows no failed one, so "
            "its gaps may be timeouts. Say which with --missing timeout or --missing not-run."
        )


def assemble(
    name: str, records: Records, options: DataOptions, planned: Array | None = None
) -> Scenario:
    """Make a scenario of the wanted solvers, without features yet.

    `planned` is N × K, and marks the runs that the files were meant to hold, if not all.
    """
    wanted = np.array(list(map(options.wants, records.solvers)), bool)
    records = records if wanted.all() else records.take(wanted[records.solver])
    measured, statuses = to_arrays(apply_cutoff(records, options))
    gaps = np.ones(statuses.shape[:2], bool) if planned is None else planned
    _settle_gaps(statuses, gaps & wanted, records, options)
    ran = (statuses != Status.NOT_RUN).any(2)
    if not (ran.any() or options.only or options.exclude):
        raise InputError(f"{records.source} holds no runs. Check the file, and the columns named.")
    unrun = compress(records.solvers, ~ran.any(0))
    left_out = {solver: options.reason_to_drop(solver) or _NEVER_RUN for solver in unrun}
    provenance = replace(
        records.provenance,
        left_out={**records.provenance.left_out, **left_out},
        without_runs=tuple(compress(records.instances, ~ran.any(1))),
    )
    features = Features((), np.empty((len(measured), 0)))
    measure = Measure(options.cutoff, options.maximize, records.unit or options.time_unit)
    names = name, records.instances, records.solvers
    scenario = Scenario(*names, measured, statuses, features, measure, provenance=provenance)
    solvers = [solver for solver in records.solvers if solver not in left_out]
    return scenario.take(np.flatnonzero(ran.any(1))).with_solvers(solvers)


def check_choice(scenario: Scenario, options: DataOptions) -> None:
    """Require that --only and --exclude name real solvers, or a typo would pass unseen."""
    left_out = scenario.provenance.left_out
    known = {*scenario.solvers, *(n for n, why in left_out.items() if why in _REASONS_FOR_SOLVERS)}
    for option, entries in (("--only", options.only), ("--exclude", options.exclude)):
        names = (n.strip() for entry in entries if entry not in known for n in entry.split(","))
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"{option} {listed(unknown)}: the data has no such solver. Its solvers are "
                f"{listed(sorted(known), 20)}."
            )
    if not scenario.solvers:
        raise InputError("--only and --exclude leave no solver. Keep at least one.")


def with_features(
    scenario: Scenario, table: Table, key: Sequence[int], places: Sequence[int]
) -> Scenario:
    """Join these columns of a table as the features, and note the rows without a partner."""
    instances, provenance = scenario.instances, scenario.provenance
    row, left_out = match_rows(table, key, instances), dict(provenance.left_out)
    features = read_features(table, places, row, len(instances), left_out)
    table.check()
    featureless = np.setdiff1d(np.arange(len(instances)), row)
    unmatched = (name for name, place in zip(table.keys(key), row, strict=True) if place < 0)
    provenance = replace(
        provenance,
        left_out=left_out,
        without_features=tuple(instances[place] for place in featureless.tolist()),
        without_runs=tuple(sorted({*provenance.without_runs, *unmatched})),
    )
    return replace(scenario, features=features, provenance=provenance)


def leaving_out(scenario: Scenario, reasons: Mapping[str, str]) -> Scenario:
    left_out = {**scenario.provenance.left_out, **reasons}
    return replace(scenario, provenance=replace(scenario.provenance, left_out=left_out))


def read_groups(scenario: Scenario, group_by: str, tables: Sequence[Keyed]) -> Array:
    """Find each instance's family: in a column of these tables, or as its directory."""
    if having := [(t, t.keys(t.matching_any(key))) for t, key in tables if t.matching(group_by)]:
        pairs = (zip(t.columns[t.matching(group_by)[0]], names, strict=True) for t, names in having)
        # Where tables disagree, the family that sorts first counts, whatever their order.
        family = {name: cell for cell, name in sorted(chain(*pairs), reverse=True) if cell}
        if lacking := [name for name in scenario.instances if name not in family]:
            raise InputError(
                f"{having[0][0].source} gives no {quoted(group_by)} for {listed(lacking)}. "
                "--group-by needs one for every instance."
            )
        return np.array([family[name] for name in scenario.instances])
    if group_by != "directory":
        titles = [title for table, _ in tables for title in table.header]
        raise InputError(
            f"--group-by {group_by}: there is no such column. Use `directory` or one of "
            f"{listed(titles, 20)}."
        )
    paths = (PurePosixPath(name.replace("\\", "/")) for name in scenario.instances)
    return np.array([str(path.parent) for path in paths])
