"""Tables with a row per instance: which columns are solvers, and which belong to a solver."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from corras_cli.errors import InputError, listed, quoted
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.points import commonest, ignoring, option
from corras_cli.io.readings.proposal import Proposal, has_statuses
from corras_cli.io.readings.vocabulary import means
from corras_cli.io.tabular import columns
from corras_cli.io.tabular.numbers import is_gap, number_of
from corras_cli.io.tabular.statuses import failure_of, status_of
from corras_cli.io.tabular.summaries import LEAST_VALUES, is_summary
from corras_cli.io.tabular.table import Table, normalized
from corras_cli.scenario import Status

SolverColumns = dict[str, dict[str, int]]
"""This maps each solver to its columns, by what they hold. Its times go by the empty word."""

_WORD_BREAK = re.compile(r"[\s_.:/-]+|(?=[(\[])|(?<=[a-z])(?=[A-Z])")
_TIME_AS_TEXT = r"[\d.,:]*\d ?(m?s|sec|min|h|%)?"
_MEASURES = (titles.TIME, titles.STATUS, titles.STATISTIC)
"""No solver in a grid has such a name."""
_ALGO_PREFIX = "algo_"


def _splits(title: str) -> Iterator[tuple[str, str]]:
    """Yield each way to read a title as a solver's name and a measure, in either order."""
    for gap in _WORD_BREAK.finditer(title):
        left, right = title[: gap.start()], title[gap.end() :]
        right = right[1:-1] if re.fullmatch(r"[(\[][^()]*[)\]]", right) else right
        for solver, measure in ((left, right), (right, left)) if left and right else ():
            if not (means(solver, *_MEASURES) or is_summary(solver)):
                yield solver, titles.title_words(measure) or measure


def _by_measure(table: Table, places: Sequence[int]) -> dict[str, dict[str, int]]:
    """Map each possible measure to its solvers' names and their columns."""
    found = defaultdict[str, dict[str, int]](dict)
    for place in places:
        for solver, measure in _splits(table.header[place]):
            found[measure][solver] = place
    return found


def _assigned(table: Table, times: Mapping[str, int], places: Sequence[int]) -> SolverColumns:
    """Give each column to the solver with the longest name that its title holds."""
    by_solver = {name: {"": place} for name, place in times.items()}
    for place in sorted(set(places).difference(times.values())):
        if fitting := [pair for pair in _splits(table.header[place]) if pair[0] in by_solver]:
            solver, measure = max(fitting, key=lambda pair: len(pair[0]))
            by_solver[solver][measure] = place
        elif table.header[place] in by_solver and has_statuses(table, place):
            by_solver[table.header[place]]["status"] = place
    return by_solver


def owned(by_solver: SolverColumns) -> set[int]:
    return {place for block in by_solver.values() for place in block.values()}


def solver_columns(table: Table, reading: DataOptions, free: Sequence[int]) -> SolverColumns:
    """Apply a reading's `solvers` to the columns that have no other role."""
    times = set[int]()
    for pattern in reading.solvers:
        fitting = (place for place in free if fnmatchcase(table.header[place], pattern))
        found = [place for place in free if table.header[place] == pattern]
        if not (found := found or [p for p in fitting if _holds_runs(table, p, reading)]):
            raise InputError(
                f"{table.source} has no column of numbers that fits {quoted(pattern)} (`solvers`). "
                f"Its columns: {listed(table.header, 20)}."
            )
        times.update(found)
    table.require_distinct_names(times)
    names = {table.header[place]: place for place in sorted(times)}
    if columns.inline_features(table) and all(n.casefold().startswith(_ALGO_PREFIX) for n in names):
        return {name[len(_ALGO_PREFIX) :]: {"": place} for name, place in names.items()}
    stems = [own for own in _by_measure(table, sorted(times)).values() if len(own) == len(times)]
    choices = (_assigned(table, own, free) for own in (names, *stems))
    by_solver = max(choices, key=lambda choice: len(owned(choice)))
    # Where no title says whose a status is, it may follow each solver's column.
    after = (p + 1 in free and p + 1 not in times and set(table.columns[p + 1]) for p in times)
    if len(owned(by_solver)) == len(times) > 1 and all(c and any(map(status_of, c)) for c in after):
        return {name: {"": place, "status": place + 1} for name, place in names.items()}
    return by_solver


def _holds_runs(table: Table, place: int, reading: DataOptions) -> bool:
    """Tell whether a column may be a solver's times, even with units or nothing but failures."""
    cells = table.columns[place]
    declared = set(map(normalized, (*reading.failed, *reading.not_run)))
    if any(number_of(cell) is not None or re.fullmatch(_TIME_AS_TEXT, cell) for cell in cells):
        return place not in table.known(columns.INSTANCE) or not columns.is_label(table, place)
    words = {cell for cell in set(cells) if not is_gap(cell)}
    all_failed = all(failure_of(word) or normalized(word) in declared for word in words)
    is_complete = reading.missing == "timeout" or (bool(words) and "" not in cells)
    is_complete |= table.header[place] in reading.keep_name
    return all_failed and is_complete and not means(table.header[place], titles.OUTCOME)


def _is_fact(table: Table, place: int, reading: DataOptions, families: list[int]) -> bool:
    """Tell whether a column of numbers is about the instance, by its title or as a flag."""
    title, cells = table.header[place], table.columns[place]
    if title in (*reading.keep_name, *reading.only):
        return False
    if place in families:
        return True
    if means(title, titles.FACT, titles.MEMORY):
        return not any(map(failure_of, set(cells)))
    if means(title, titles.REPETITION, titles.EXPECTED, titles.ROW_NUMBER):
        return not title or columns.is_label(table, place)
    is_flag = all(cell in ("0", "1", "") for cell in cells) and {"0", "1"} <= set(cells)
    return is_flag and len(cells) >= LEAST_VALUES and not reading.quality


def _is_solver_detail(table: Table, place: int, numeric: Mapping[str, int]) -> bool:
    """Tell whether a column such as `z3_memory` or `z3_code` only says more about `z3`."""
    return any(
        means(kind, titles.OUTCOME, titles.BYPRODUCT)
        or columns.is_label(table, place) > columns.is_label(table, numeric[solver])
        for solver, kind in _splits(table.header[place])
        if solver in numeric
    )


def propose_solvers(proposal: Proposal, free: list[int]) -> None:
    table, reading = proposal.table, proposal.reading
    if reading.solvers:
        return
    runs = [place for place in free if _holds_runs(table, place, reading)]
    families = table.matching(reading.group_by) if reading.group_by else []
    numeric = [place for place in runs if not _is_fact(table, place, reading, families)]
    marked = [place for place in free if table.header[place].casefold().startswith(_ALGO_PREFIX)]
    if columns.inline_features(table) and marked:
        times = numeric = marked
    elif not (times := _grid_times(proposal, free, runs)):
        if asked := reading.measured_column:
            table.place(asked, "--time-column")
            raise InputError(
                f"{table.source}: no column seems to name the solvers. Name it with "
                "--solver-column, or give the other solvers' files with this one. If it has a "
                "column per solver, leave out --time-column."
            )
        named = {table.header[place]: place for place in numeric}
        kept = table.matching_any(reading.keep_name)
        times = [p for p in numeric if p in kept or not _is_solver_detail(table, p, named)]
    if times == proposal.titled(times, titles.OWN_TIME):
        raise InputError(
            f"{table.source}: selection needs two or more solvers, and no column holds one's times."
            "\n  If it has a row per run, name its columns with --solver-column and --time-column."
            "\n  If it has one solver's runs, give the other solvers' files with it."
            f"\n  If it describes the instances: {option('--features', table.source)}"
            "\n  If a cell holds more than a time, as `SAT 1.5` does, split each such column:"
            "\n    table[['a_result', 'a_time']] = table.pop('a').str.split(expand=True)  # pandas"
        )
    proposal.reading = replace(reading, time_column=None, measure=None, solvers=table.titles(times))
    if not reading.ignore_rest:
        _ask_about_shared(proposal, free, numeric)


def _grid_times(proposal: Proposal, free: list[int], numeric: list[int]) -> list[int]:
    """Find the times' columns in a grid, where several solvers each have the same measures."""
    table, reading = proposal.table, proposal.reading
    measures = {m: names for m, names in _by_measure(table, numeric).items() if len(names) > 1}
    if asked := reading.measured_column:
        return list(measures.get(titles.title_words(asked), {}).values())
    covered = {}
    for measure, names in measures.items():
        by_solver = _assigned(table, names, free)
        kinds = Counter(kind for block in by_solver.values() for kind in block if kind)
        # Among many solvers, a few such as a-sat, a-unsat, b-sat and b-unsat make no grid.
        is_most = 2 * len(owned(by_solver).intersection(numeric)) > len(numeric)
        is_complete = is_most and len(names) in kinds.values()
        if is_complete or (kinds and means(measure, titles.TIME)):
            covered[measure] = len(owned(by_solver))
    # `a_cpu_time` is the `cpu time` of `a`, before it is the `time` of `a_cpu`.
    found = [measure for measure in covered if covered[measure] == max(covered.values())]
    usual = [m for m in found if means(m, titles.SCORE if reading.quality else titles.ANY_TIME)]
    unknown = [m for m in found if not means(m, titles.OUTCOME, titles.BYPRODUCT, titles.ANY_TIME)]
    if len(likely := list(dict.fromkeys(usual + unknown))) > 1 or (unknown and len(found) > 1):
        each = {m: table.titles(measures[m].values()) for m in found}
        proposal.points.add(
            table.source,
            f"each solver seems to have the columns {listed(found)}. Which is the time or score?",
            *(f"{option('--time-column', m)}    {listed(each[m], 3)}" for m in usual or unknown),
            "" if usual else 'If each column is a solver, write in a reading: solvers: ["*"]',
        )
    return list(measures[likely[0]].values()) if likely else []


def _ask_about_shared(proposal: Proposal, free: list[int], numeric: list[int]) -> None:
    """Ask about the columns that belong to no solver, if they may be more than facts."""
    table, reading = proposal.table, proposal.reading
    by_solver = solver_columns(table, reading, free)
    shared = set(free) - owned(by_solver) - set(table.matching_any(reading.status_column))
    words = {place: set(table.columns[place]) - {""} for place in sorted(shared)}
    # A few words that come back in a column for each solver are statuses in any language.
    uses = Counter(word for own in words.values() if len(own) < LEAST_VALUES for word in own)
    for place, own in words.items():
        title = table.header[place]
        failures = {failure_of(word) for word in own} - {None, Status.OTHER}
        fails = failures and not columns.are_files(own)
        is_flag = means(title, titles.FLAG, titles.EXIT_CODE) and len(set(table.columns[place])) > 1
        times = place in numeric and not (columns.is_label(table, place) or is_summary(title))
        only_fails = fails and all(map(failure_of, own))
        recurs = any(uses[word] >= max(2, len(by_solver)) for word in own)
        if fails or is_flag or times or recurs:
            example = quoted(f"{min(by_solver)}_{'time' if times else 'status'}")
            proposal.points.add(
                table.source,
                f"the column {quoted(title)} may be about some solver's runs: "
                f"{commonest(table.columns[place])}.",
                f"If so, name it after that solver, as in {example}, or write FAILED for each "
                "failed time.",
                ignoring(title),
                f"If it is a solver: {option('--keep-name', title)}" if only_fails else "",
            )
