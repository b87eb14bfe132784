"""From tables to the runs of each file: the steps that the package's docstring lists, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from corras_cli.errors import InputError, counted, listed
from corras_cli.io.datasets.cutoffs import likely_cutoff
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import Records
from corras_cli.io.readings import benchexec, header
from corras_cli.io.readings.declared import fitting
from corras_cli.io.readings.doubts import drop_doubtful_names
from corras_cli.io.readings.evidence import absent_values
from corras_cli.io.readings.harmless import drop_other_columns
from corras_cli.io.readings.keys import propose_keys
from corras_cli.io.readings.outcomes import Outcomes, propose_evidence, without_absent_values
from corras_cli.io.readings.points import OpenPoints, listed_sources
from corras_cli.io.readings.proposal import Proposal
from corras_cli.io.readings.run_table import Block, RunTable, blocks_of
from corras_cli.io.readings.stated import stated_keys
from corras_cli.io.readings.vocabulary import FILE
from corras_cli.io.tabular.columns import is_among
from corras_cli.io.tabular.table import PackedColumns, Table
from corras_cli.io.tabular.units import without_units_row
from corras_cli.scenario import Provenance


@dataclass(eq=False)
class RunsFile:
    """This is one file of runs, with only the wanted rows, and the reading that applies to it."""

    table: Table
    reading: DataOptions
    name: str
    """The table's solver has this name, if no column gives one."""
    layout: str = ""

    @property
    def keyed(self) -> tuple[Table, Sequence[str]]:
        return self.table, self.reading.instance_column


def _prepared(table: Table, name: str, reading: DataOptions, points: OpenPoints) -> RunsFile | None:
    """Give a table a header above its rows, and keep those that are wanted."""
    keys = reading.instance_column, reading.solver_column, reading.solvers, reading.titles
    is_keyed, layout = any(keys), ""
    if benchexec.is_benchexec(table):
        layout = "BenchExec table"
        table, reading = benchexec.as_grid(table, reading)
    elif not (is_keyed or reading.transposed) and header.lacks_header(table):
        header.ask_for_header(table, points)
        return None
    else:
        table = without_units_row(header.upright(table, reading.transposed, is_keyed, points))
    rows = len(table.lines)
    if FILE in (*reading.instance_column, *reading.solver_column) and FILE not in table.header:
        named = PackedColumns([*table.columns, [name] * rows])
        table = replace(table, header=[*table.header, FILE], columns=named)
    for title, wanted in (reading.where or {}).items():
        cells = table.columns[table.place(title, "`where`")]
        table = table.take(np.flatnonzero(is_among(cells, fitting(set(cells), wanted))).tolist())
    if (kept := len(table.lines)) < rows:
        note = f"`where` keeps {kept:,} of the {counted(rows, 'row')} of {table.source}."
        table = replace(table, notes=[*table.notes, note])
    return RunsFile(table, reading, name, layout)


def _stacked(tables: Sequence[Table]) -> Table:
    """Put tables with the same titles one below the other, to propose one reading for all."""
    if len(tables) == 1:
        return tables[0]
    titles = tables[0].header
    cells = ([c for t in tables for c in t.columns[t.header.index(title)]] for title in titles)
    rows = range(sum(len(table.lines) for table in tables))
    return Table(listed_sources(t.source for t in tables), titles, PackedColumns(cells), rows)


def _blocks(files: Sequence[RunsFile], several: bool, points: OpenPoints) -> list[Block]:
    """Propose one reading for each set of files with the same titles, and apply it to them."""
    groups: dict[tuple[str, ...], dict[int, Table]] = {}
    for number, file in enumerate(files):
        table = file.table.without(file.table.matching_any(file.reading.ignore_column))
        groups.setdefault(tuple(sorted(table.header)), {})[number] = table
    blocks, settled = [], []
    for tables in groups.values():
        first = files[min(tables)]
        proposal = Proposal(_stacked(list(tables.values())), first.reading, points)
        settled.append(proposal.settled)
        with points.gathering():
            if not first.layout:
                propose_keys(proposal, len(tables), several)
            for number, table in tables.items():
                files[number].reading = proposal.reading
                blocks += blocks_of(table, proposal.reading, number, files[number].name)
    # A saved reading is for all files, so it has only the keys on which they agree.
    points.settled |= {k: v for k, v in settled[0].items() if all(s.get(k) == v for s in settled)}
    return blocks


def interpret(
    tables: Sequence[tuple[str, Table]], stated: DataOptions, several: bool, points: OpenPoints
) -> list[tuple[RunsFile, Records]]:
    """Read each named table's runs. `several` says that the data has more than one source.

    What is open is added to `points`, and the runs then follow its likeliest answer. There are
    none if a file has no such answer.
    """
    points.settled |= stated_keys(stated)
    implies_ignore_rest = bool(stated.solvers or stated.solved_if)
    reading = replace(stated, ignore_rest=stated.ignore_rest or implies_ignore_rest)
    prepared = [_prepared(table, name, reading, points) for name, table in tables]
    if not (files := [file for file in prepared if file and file.table.lines]):
        if None in prepared:
            return []
        raise InputError(f"No row fits `where`. Check its values for {listed(stated.where or ())}.")
    blocks = _blocks(files, several, points)
    for file in files:
        for problem in file.table.problems:
            points.add(file.table.source, problem)
    if None in prepared or len({block.file for block in blocks}) < len(files):
        return []
    # BenchExec's words have their meaning only in its own tables.
    reading = files[0].reading if all(file.layout for file in files) else reading
    runs = RunTable(blocks, points, reading.ignore_column)
    reading = without_absent_values(runs, reading)
    outcomes = Outcomes(runs, reading, propose_evidence(runs, reading))
    if reading.cutoff is None and not reading.quality:
        cutoff = likely_cutoff(outcomes.values, outcomes.status)
        outcomes.reading = replace(reading, cutoff=cutoff)
        points.add(
            listed_sources(file.table.source for file in files),
            "a table doesn't say what its cutoff was. If these are runtimes, it looks like "
            f"--cutoff {cutoff:g}; if they are quality scores, give --maximize or --minimize.",
        )
    _review(outcomes, stated, [file.reading for file in files])
    has_one_header = len({tuple(file.table.header) for file in files}) == 1
    if has_one_header and not (points.pending or files[0].layout):
        # Only then does --save-reading also get the status columns and the solvers.
        dropped = {name for name in runs.dropped_solvers if stated.wants(name)}
        solvers = stated.solvers or tuple(t for t in files[0].reading.solvers if t not in dropped)
        points.settled |= {"status_column": outcomes.evidence, "solvers": solvers}
    notes = list(absent_values(runs, stated))
    for file in files:
        file.reading = replace(file.reading, cutoff=outcomes.reading.cutoff)
    return [
        (file, outcomes.records(number, _provenance(file, number, outcomes, notes)))
        for number, file in enumerate(files)
    ]


def _review(outcomes: Outcomes, stated: DataOptions, by_file: Sequence[DataOptions]) -> None:
    """Leave out what is no run, fail the wrong answers, and ask about all that is still open."""
    runs = outcomes.runs
    drop_doubtful_names(outcomes, stated)
    unwanted = {name: why for name in runs.solvers if (why := stated.reason_to_drop(name))}
    # Solvers that --only leaves out still show whose answers are wrong.
    runs.dropped_solvers |= {name: why for name, why in unwanted.items() if why == "--exclude"}
    outcomes.judge(stated)
    runs.dropped_solvers |= unwanted
    kept = runs.kept()
    outcomes.ask_about_cells(kept)
    runs.ask_about_blank_names(kept)
    outcomes.ask_about_values(kept, stated)
    drop_other_columns(outcomes, kept, by_file)


def _provenance(file: RunsFile, number: int, outcomes: Outcomes, notes: list[str]) -> Provenance:
    runs, answers, reading = outcomes.runs, outcomes.answers, file.reading
    block = next(block for block in runs.blocks if block.file == number)
    roles = {
        "instance": reading.instance_column,
        "solver": reading.solver_column,
        "measure": [] if block.is_title_only else [block.table.header[block.time]],
        "repetition": reading.repetition,
        "status": reading.rule_columns or [column.title for column in answers.statuses],
        "objective": [column.title for column in answers.objectives],
        "expected": [column.title for column in answers.expected],
    }
    wide = "table with several columns per solver" if block.own else "wide table"
    return Provenance(
        file.layout or (wide if reading.solvers else "long table"),
        {role: "/".join(titles) for role, titles in roles.items() if titles},
        runs.dropped_columns | runs.dropped_instances | runs.dropped_solvers,
        notes=(*file.table.notes, *notes),
    )
