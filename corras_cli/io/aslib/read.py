"""Reading an ASlib directory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.runs import is_starved
from corras_cli.errors import InputError, listed, quoted
from corras_cli.io.aslib import stand_ins
from corras_cli.io.aslib.arff import read_arff
from corras_cli.io.aslib.description import Description
from corras_cli.io.datasets.assembly import assemble, leaving_out, read_groups, with_features
from corras_cli.io.datasets.costs import instance_costs, with_means_for_gaps
from corras_cli.io.datasets.features import match_rows, require_numbers
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import Records
from corras_cli.io.readings.outcomes import Outcomes
from corras_cli.io.readings.points import OpenPoints
from corras_cli.io.readings.run_table import RunTable, blocks_of
from corras_cli.io.tabular.columns import locate
from corras_cli.io.tabular.numbers import read_numbers
from corras_cli.io.tabular.table import Table, normalized
from corras_cli.scenario import STEP_STATUSES, Provenance, Scenario, Step

TABLE_OPTIONS = (
    *("features", "feature_costs", "instance_column", "solver_column", "time_column"),
    *("status_column", "feature_instance_column", "keep_name", "ignore_row", "transposed"),
    *("skip", "comment", "titles", "solvers", "where", "solved_if", "repetition", "last"),
    "ignore_rest",
)
_DESCRIPTION = "description.txt"
_RUNS = "algorithm_runs.arff"
_MOST_ROUNDS = 100
"""No more rounds of folds are read, as each takes a number per instance."""
_LARGEST_FOLD = 1e9
_RANKED = ("ok", *(s for s in STEP_STATUSES if s not in ("ok", "presolved")), "presolved")
"""Of a step's repetitions on an instance, the status that comes last here counts."""


def _required(table: Table, name: str) -> int:
    return table.place(name, "ASlib requires it")


def _key(table: Table) -> list[int]:
    return table.matching("instance_id")[:1] or [_required(table, "instance_id")]


def _value_columns(table: Table) -> list[int]:
    return table.others([*_key(table), *table.matching("repetition")[:1]])


def _with_measure(
    description: Description, runs: Table, options: DataOptions, directory: Path
) -> tuple[int, DataOptions]:
    """Return the measure's column, and the options that say how to read it."""
    wanted = options.measure or next(iter(description.measures))
    declared = (m for m in description.measures.items() if normalized(m[0]) == normalized(wanted))
    name, kind = next(declared, (wanted, "runtime"))
    fixed = runs.known(("instanceid", "repetition", "algorithm", "runstatus"))
    # Where the description and the data disagree on the only measure's name, the data wins.
    only = runs.others(fixed) if not options.measure else []
    place = only[0] if len(only) == 1 else runs.place(wanted, "--measure")
    if options.quality:
        return place, options
    if kind != "runtime":
        options.refuse(["cutoff", "time_unit"], f"with the quality measure {quoted(name)}")
        return place, replace(options, maximize=kind == "maximize", minimize=kind == "minimize")
    cutoff = options.cutoff or description.cutoff
    if cutoff is None:
        raise InputError(
            f"{directory / _DESCRIPTION} gives no algorithm_cutoff_time. Add it, or use --cutoff."
        )
    if cutoff > (description.cutoff or cutoff):
        raise InputError(
            f"--cutoff {cutoff:g} is above the {description.cutoff:g} at which the runs of "
            f"{directory} were stopped. Give a lower one, or leave it out."
        )
    unit = description.unit or options.time_unit
    if options.time_unit not in (None, unit):
        raise InputError(f"{directory} says that its times are in {unit}. Leave out --time-unit.")
    return place, replace(options, cutoff=cutoff, time_unit=unit)


def _records(written: Table, meant: Table, measure: int, options: DataOptions) -> Records:
    """Read the runs. `meant` is the table as `written`, with its stand-ins undone."""
    solver = _required(meant, "algorithm")
    status = next(iter(meant.matching("runstatus")), None)
    if meant is not written and status is not None:
        words = np.array(meant.columns[status], object)
        # Such as the objective of an instance that was proved to have no solution.
        valueless = np.not_equal(meant.columns[measure], written.columns[measure])
        words[valueless & (words == "ok")] = "other"
        made = np.flatnonzero(words != "not_run").tolist()
        meant = meant.with_cells({status: words.tolist()}).take(made)
    reading = replace(
        options,
        instance_column=meant.titles(_key(meant)),
        solver_column=meant.header[solver],
        time_column=meant.header[measure],
        repetition=meant.titles(meant.matching("repetition")[:1]),
        status_column=meant.titles(meant.matching("runstatus")[:1]),
    )
    meant.require_rows()
    runs = RunTable(blocks_of(meant, reading), OpenPoints())
    outcomes = Outcomes(runs, reading, list(map(runs.column, reading.status_column)))
    outcomes.ask_about_cells(runs.kept())
    meant.check()
    runs.points.stop_if_open()
    used, starved = {"measure": meant.header[measure]}, _starved(meant, solver)
    # The description gives the unit, whatever the measure is called.
    return replace(outcomes.records(0, Provenance("ASlib", used, starved=starved)), unit=None)


def _starved(runs: Table, solver: int) -> dict[str, int]:
    """Count each solver's runs that had too little CPU time, by `collect`'s two times."""
    if len(places := runs.matching_any(("runtime", "cpu_time"))) != 2:
        return {}
    wall, cpu = (column.values for column in read_numbers(runs, places))
    return Counter(compress(runs.columns[solver], is_starved(wall, cpu)))


def _with_features(
    scenario: Scenario, table: Table, description: Description, options: DataOptions
) -> Scenario:
    left_out = dict.fromkeys(options.ignore_column, "--ignore-column")
    ignored = {table.place(name, "--ignore-column") for name in left_out}
    places = [place for place in _value_columns(table) if place not in ignored]
    scenario = with_features(leaving_out(scenario, left_out), table, _key(table), places)
    features, levels = scenario.features, dict(scenario.features.levels)
    for name, codes in zip(features.names, features.values.T, strict=True):
        if (texts := description.text_features.get(name)) and name not in levels:
            if not np.isin(codes[~np.isnan(codes)], range(len(texts))).all():
                raise InputError(
                    f"{table.source}: {quoted(name)} has numbers for which description.txt lists "
                    "no text. Add it there, under text_features."
                )
            levels[name] = texts
    features = replace(features, levels=levels, extractor=description.extractor)
    return replace(scenario, features=features, feature_cutoff=description.feature_cutoff)


def _step_statuses(table: Table, instances: Sequence[str]) -> dict[str, Array]:
    row = locate(table.keys(_key(table)), instances)
    statuses = {}
    for place in _value_columns(table):
        rank = locate([cell.lower() for cell in table.columns[place]], _RANKED)
        # The spare last place takes the rows of no instance.
        worst = np.zeros(len(instances) + 1, int)
        np.maximum.at(worst, row, np.where(rank < 0, _RANKED.index("unknown"), rank))
        statuses[table.header[place]] = np.array(_RANKED)[worst[:-1]]
    return statuses


def _step_costs(
    table: Table, statuses: dict[str, Array], cutoff: float | None, scenario: Scenario
) -> dict[str, Array]:
    """Read the steps' costs. A `?` is the time limit for a step that timed out, and else 0."""
    row, places = match_rows(table, _key(table), scenario.instances), _value_columns(table)
    columns = dict(zip(places, require_numbers(table, places), strict=True))
    for place, costs in columns.items():
        if (ended := statuses.get(table.header[place])) is not None:
            limit = cutoff or np.fmax.reduce(costs, initial=0)
            costs[np.isnan(costs) & (ended[row] == "timeout")] = limit
        costs[np.isnan(costs)] = 0
    return with_means_for_gaps(table, instance_costs(table, columns, row, scenario), scenario)


def _steps(
    description: Description, costs: Table | None, statuses: Table | None, scenario: Scenario
) -> tuple[Step, ...]:
    instances, names = scenario.instances, scenario.features.names
    ended = _step_statuses(statuses, instances) if statuses else {}
    times = _step_costs(costs, ended, description.feature_cutoff, scenario) if costs else {}
    # A step that only the costs name has to be paid for by whatever the others don't provide.
    provided = {name for step in description.steps for name in step.provides}
    rest = tuple(name for name in names if name not in provided) or names
    declared = {*(step.name for step in description.steps), *description.part_of}
    extra = [Step(name, rest) for name in times if name not in declared]
    return tuple(
        replace(step, costs=times.get(step.name), statuses=ended.get(step.name))
        for step in (*description.steps, *extra)
    )


def _folds(table: Table, instances: Sequence[str]) -> list[Array]:
    """Return each round's fold numbers. Instances that it misses are dealt out in turn."""
    place = _required(table, "fold")
    columns = read_numbers(table, [place, *table.matching("repetition")])
    fold, *numbered = (column.values for column in columns)
    whole = (np.abs(fold) < _LARGEST_FOLD) & (fold == np.floor(fold))
    table.complain(np.flatnonzero(~whole).tolist(), place, "is no fold number. Mend the line.")
    table.check()
    row = locate(table.keys(_key(table)), instances)
    repetition = np.nan_to_num(numbered[0]) if numbered else np.zeros(len(row))
    rounds = []
    for number in np.unique(repetition)[:_MOST_ROUNDS]:
        chosen = (repetition == number) & (row >= 0)
        if len(labels := np.unique(fold[chosen])) > 1:
            folds = np.full(len(instances), np.nan)
            np.fmin.at(folds, row[chosen], fold[chosen])
            folds[np.isnan(folds)] = np.resize(labels, np.isnan(folds).sum())
            rounds.append(folds)
    return rounds


def _require_scenario(directory: Path) -> None:
    absent = [name for name in (_DESCRIPTION, _RUNS) if not (directory / name).exists()]
    if not absent:
        return
    if any(directory.glob("*.csv")):
        remedy = (
            f"Give a scenario's directory, or tables of runs, as in {directory}/*.csv, with "
            "--cutoff."
        )
    else:
        remedy = (
            f"If it holds instances, measure solvers on them: `corras init {directory}`. If "
            f"you have their runtimes, give that table, with --instances {directory}."
        )
    raise InputError(f"{directory} is not an ASlib scenario: it lacks {listed(absent)}. {remedy}")


def read_aslib(directory: Path, options: DataOptions) -> Scenario:
    _require_scenario(directory)
    options.refuse(TABLE_OPTIONS, "with an ASlib directory")
    description = Description(directory / _DESCRIPTION, options.encoding)

    def optional(name: str) -> Table | None:
        path = directory / name
        return read_arff(path, options.encoding) if path.exists() else None

    def per_instance(name: str) -> Table | None:
        """Read a file if it exists, and undo what an export changed for ASlib's tools."""
        if not (table := optional(f"{name}.arff")):
            return None
        header = [description.renamed.get(title, title) for title in table.header]
        declared = dict(zip(header, table.declared.values(), strict=True))
        return replace(stand_ins.restored(table, replaced), header=header, declared=declared)

    replaced = optional(stand_ins.FILE)
    runs = read_arff(directory / _RUNS, options.encoding)
    measure, options = _with_measure(description, runs, options, directory)
    records = _records(runs, stand_ins.restored(runs, replaced), measure, options)
    options = replace(options, missing=options.missing or "not-run")
    scenario = assemble(directory.resolve().name, records, options)
    scenario = replace(scenario, identities=description.identities)

    table = per_instance("feature_values")
    if table and table.titles(_value_columns(table)) != [description.placeholder]:
        scenario = _with_features(scenario, table, description, options)
        costs, statuses = per_instance("feature_costs"), per_instance("feature_runstatus")
        scenario = replace(scenario, steps=_steps(description, costs, statuses, scenario))
    elif not table and any(step.provides for step in description.steps):
        raise InputError(
            f"{directory} lacks feature_values.arff, though its description lists features. "
            "Restore the file."
        )
    tables = filter(None, map(per_instance, ("cv", "more_cv")))
    if rounds := [folds for cv in tables for folds in _folds(cv, scenario.instances)]:
        scenario = replace(scenario, folds=np.array(rounds, int))
    if options.group_by:
        keyed = [(table, table.titles(_key(table)))] if table else []
        scenario = replace(scenario, groups=read_groups(scenario, options.group_by, keyed))
    return scenario
