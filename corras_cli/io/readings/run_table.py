"""Applying a reading's keys: every layout and file becomes one table with a row per run."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError, listed, quoted
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.points import OpenPoints, commonest, listed_sources
from corras_cli.io.readings.wide import owned, solver_columns
from corras_cli.io.tabular.columns import Encoded, encode, inline_features, is_among
from corras_cli.io.tabular.numbers import DASHES, Numbers, is_gap, number_of, read_numbers
from corras_cli.io.tabular.statuses import words_of
from corras_cli.io.tabular.table import Table, normalized, places_titled
from corras_cli.io.tabular.units import unit_named

ABSENT = "\0"
"""This is the cell of a run whose file, or whose solver, lacks a column that others have."""
_MOST_WORDS = 20
"""A message lists this many of the cells that need a meaning."""


@dataclass(frozen=True, eq=False)
class Column:
    """This is a column beside the times: its distinct cells, and each run's place in them."""

    title: str
    words: Sequence[str]
    codes: Array
    block: "Block"
    """This is the first block that has the column."""

    def each(self, meaning: Callable[[str], float | None]) -> Array:
        """Apply a function to each run's cell. None becomes NaN."""
        return np.array(list(map(meaning, self.words)), float)[self.codes]

    def where(self, test: Callable[[str], object]) -> Array:
        return np.array([bool(test(word)) for word in self.words])[self.codes]

    def means(self, *patterns: str) -> bool:
        return titles.means(self.title, *patterns)

    def cells(self, runs: Array) -> list[str]:
        return [self.words[code] for code in self.codes[runs].tolist()]

    @cached_property
    def filled(self) -> list[str]:
        return [word for word in self.words if not is_blank(word)]

    @cached_property
    def numbers(self) -> Array:
        """Return each run's number, or NaN."""
        cells = [word.rstrip(" %") for word in self.words]
        # The file's times and its delimiter show what 2,500 or 2.500 means.
        table, rows = self.block.table, range(len(cells))
        columns = [cells, table.sample(self.block.time)]
        (numbers,) = read_numbers(Table("", [self.title, ""], columns, rows, table.delimiter), [0])
        return np.asarray(numbers.values[self.codes])


def is_blank(cell: str) -> bool:
    return is_gap(cell) or cell in DASHES or cell == ABSENT


@dataclass(frozen=True, eq=False)
class Block:
    """A block has a run for each row of a table: one solver's, unless the table is long."""

    table: Table
    file: int
    instance: Encoded
    repetition: Encoded
    solver: Encoded
    time: int
    numbers: Numbers
    units: Encoded
    """Each row has the unit that the table states for its time, or the empty word."""
    own: dict[str, int]
    """These other columns are about the run. In a wide table, they go by their measure."""
    shared: dict[str, int]
    """These columns of a wide table belong to no solver."""

    @property
    def is_title_only(self) -> bool:
        """Tell whether the column of times has just its solver's name for a title."""
        return self.solver.names == (self.table.header[self.time],)


def _constant(word: str, table: Table) -> Encoded:
    return Encoded((word,), np.broadcast_to(np.intp(0), len(table.lines)))


def _units(table: Table, time: int, unit: str | None, others: dict[str, int]) -> Encoded:
    """Find the unit of each row's time. A column that gives it is taken out of `others`."""
    if unit := table.units.get(table.header[time]) or unit:
        return _constant(unit, table)
    for title, place in others.items():
        if unit_named(table.columns[place][0]):
            words, codes = encode(table.columns[place])
            units = tuple(word and (unit_named(word) or "?") for word in words)
            if "?" not in units and ("ms" in units or "unit" in title.casefold()):
                del others[title]
                return Encoded(units, codes)
    return _constant("", table)


def _title_units(names: Sequence[str]) -> list[str | None]:
    """Find each title's unit. A last word such as `ms` counts only if all titles end in a unit."""
    stated = list(map(titles.unit_of, names))
    if all(stated) or any(title.endswith((")", "]")) for title in names):
        return stated
    endings = [unit_named(words_of(title).rpartition(" ")[2]) for title in names]
    return endings if all(endings) and "ms" in endings else [None] * len(names)


def is_ordered(title: str, cells: Iterable[str]) -> bool:
    """Tell whether it is plain which cell is the last. Version 1.10 is no smaller than 1.9."""
    filled = [cell for cell in set(cells) if not is_blank(cell)]
    if titles.means(title, titles.SETTING):
        return all(map(str.isdecimal, filled))
    is_dated = all(re.match(r"\d{4}\D\d\d\D\d\d", cell) for cell in filled)
    return is_dated or all(number_of(cell) is not None for cell in filled)


def _last_rows(table: Table, run: Sequence[int], step: int) -> Table:
    """Keep, of each run's rows, those with the largest step. Dates compare as text."""
    if not is_ordered(table.header[step], table.columns[step]):
        raise InputError(
            f"{table.source}: `last` needs numbers, or dates such as 2026-01-31, and the order of "
            f"{commonest(table.columns[step])} is unclear. Choose the rows with `where`."
        )
    (numbers,), group = read_numbers(table, [step]), encode(table.keys(run)).codes
    steps = np.nan_to_num(numbers.values, nan=-np.inf)
    steps = encode(table.columns[step]).codes if numbers.words else steps
    largest = np.full(group.max() + 1, -np.inf)
    np.maximum.at(largest, group, steps)
    return table.take(np.flatnonzero(steps == largest[group]).tolist())


def blocks_of(
    table: Table, reading: DataOptions, file: int = 0, lone_solver: str = ""
) -> list[Block]:
    key = [table.place(name, "--instance-column") for name in reading.instance_column]
    solver = [table.place(name, "--solver-column") for name in reading.solver_column]
    numbered = [table.place(name, "`repetition`") for name in reading.repetition]
    step = [table.place(reading.last, "`last`")] if reading.last else []
    if step:
        table = _last_rows(table, [*key, *solver, *numbered], step[0])
    free = table.others([*key, *solver, *numbered, *step, *inline_features(table)])
    instance = encode(table.keys(key))
    repetition = encode(table.keys(numbered)) if numbered else _constant("", table)
    block = partial(Block, table, file, instance, repetition)
    if not reading.solvers:
        table.require_distinct_names()
        time = table.place(reading.measured_column or "", "--time-column")
        own = {table.header[place]: place for place in free if place != time}
        units = _units(table, time, titles.unit_of(table.header[time]), own)
        names = encode(table.keys(solver)) if solver else _constant(lone_solver, table)
        return [block(names, time, read_numbers(table, [time], reading.cutoff)[0], units, own, {})]
    solvers = solver_columns(table, reading, free)
    kinds = {kind for own in solvers.values() for kind in own if kind}
    shared = {table.header[place]: place for place in sorted(set(free) - owned(solvers))}
    shared = {f"{title} (shared)" if title in kinds else title: p for title, p in shared.items()}
    times = [own.pop("") for own in solvers.values()]
    numbers, stated = read_numbers(table, times, reading.cutoff), _title_units(table.titles(times))
    blocks = []
    for (name, own), time, read, unit in zip(solvers.items(), times, numbers, stated, strict=True):
        units = _units(table, time, unit, {})
        blocks.append(block(_constant(name, table), time, read, units, own, shared))
    return blocks


def _concatenated(parts: Sequence[Encoded]) -> Encoded:
    """Join the blocks' codes. Blocks of one table share their names, which are looked up once."""
    distinct = {id(part): part for part in parts}
    if len(distinct) == 1:
        return Encoded(parts[0].names, np.tile(parts[0].codes, len(parts)))
    names = tuple(sorted({name for part in distinct.values() for name in part.names}))
    code = {name: place for place, name in enumerate(names)}
    codes = {k: np.array([code[n] for n in p.names])[p.codes] for k, p in distinct.items()}
    return Encoded(names, np.concatenate([codes[id(part)] for part in parts]))


class RunTable:
    """This has the runs of all blocks, one below the other.

    Later steps add the questions that are open to `points`, and note each name that they leave
    out, with the reason, in `dropped_columns`, `dropped_instances` or `dropped_solvers`.
    """

    def __init__(
        self, blocks: Sequence[Block], points: OpenPoints, ignored: Sequence[str] = ()
    ) -> None:
        self.blocks, self.points = blocks, points
        self.instances, self.instance = _concatenated([block.instance for block in blocks])
        self.solvers, self.solver = _concatenated([block.solver for block in blocks])
        self.repetition = _concatenated([block.repetition for block in blocks]).codes
        sizes = [len(block.table.lines) for block in blocks]
        self.starts = np.cumsum([0, *sizes])
        self.file = np.repeat(np.array([block.file for block in blocks], np.int32), sizes)
        own = {title for block in blocks for title in block.own}
        self.shared = {title for block in blocks for title in block.shared} - own
        unwanted = set(map(normalized, ignored))
        every = sorted(own | self.shared)
        self.titles = [title for title in every if normalized(title) not in unwanted]
        self.dropped_columns = {t: "not needed" for t in every if normalized(t) in unwanted}
        self.dropped_instances: dict[str, str] = {}
        self.dropped_solvers: dict[str, str] = {}

    def kept(self) -> Array:
        """Mark the runs whose instance and solver have not been dropped."""
        gone = is_among(self.instances, self.dropped_instances)[self.instance]
        return np.asarray(~(gone | is_among(self.solvers, self.dropped_solvers)[self.solver]))

    def spans(self) -> Iterator[tuple[Block, slice]]:
        return zip(self.blocks, map(slice, self.starts, self.starts[1:]), strict=False)

    def title(self, name: str, option: str) -> str:
        """Find the column that an option names."""
        if len(found := places_titled(name, self.titles)) != 1:
            raise InputError(
                f"{option} names the column {quoted(name)}. Beside the instance, the solver and "
                f"the time, the data has {listed(self.titles, 20)}."
            )
        return self.titles[found[0]]

    def column(self, title: str) -> Column:
        encoded, parts = cache(lambda table, place: encode(table.columns[place], False)), []
        for block in self.blocks:
            place = block.own.get(title, block.shared.get(title))
            part = _constant(ABSENT, block.table) if place is None else encoded(block.table, place)
            parts.append(part)
        first = next(block for block in self.blocks if title in block.own or title in block.shared)
        return Column(title, *_concatenated(parts), first)

    def first_cells(self, title: str) -> Iterator[str]:
        """Yield a few of a column's cells, which is much quicker than `column`."""
        for block in self.blocks:
            if (place := block.own.get(title, block.shared.get(title))) is not None:
                yield from block.table.sample(place)

    def sources(self, runs: Array) -> str:
        """Name the files that hold these runs."""
        files = set(np.unique(self.file[runs]).tolist())
        return listed_sources(block.table.source for block in self.blocks if block.file in files)

    def place(self, runs: Array) -> tuple[str, str]:
        """Return the file and the line of the first of these runs."""
        first = int(runs.argmax())
        number = int(np.searchsorted(self.starts, first, "right")) - 1
        table = self.blocks[number].table
        return table.source, f"{table.row_word} {table.lines[first - self.starts[number]]}"

    def ask_about_blank_names(self, kept: Array) -> None:
        named = {"instance": (self.instances, self.instance), "solver": (self.solvers, self.solver)}
        for what, (names, codes) in named.items():
            # The names are sorted, so an empty one comes first.
            if not names[0] and (blank := kept & (codes == 0)).any():
                source, line = self.place(blank)
                self.points.add(source, f"{line} has no name for its {what}. Name or remove it.")

    def complain(self, runs: Array, title: str | None, text: str, *choices: str) -> None:
        """Add an open point about some runs' cells. Without a title, those are their times."""
        cells, columns = list[str](), dict[str, None]()
        for block, span in self.spans() if runs.any() else ():
            if rows := np.flatnonzero(runs[span]).tolist():
                place = block.time if title is None else (block.shared | block.own)[title]
                cells += map(block.table.columns[place].__getitem__, rows)
                columns[block.table.header[place]] = None
        if cells:
            source, line = self.place(runs)
            line += f" (and {len(cells) - 1:,} more)" if len(cells) > 1 else ""
            text = f"{line}, column {listed(columns, 3)}: {commonest(cells, _MOST_WORDS)} {text}"
            self.points.add(source, text, *choices)
