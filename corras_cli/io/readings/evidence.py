"""The columns that say how runs ended. A run is solved only if all of them agree."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError, listed, quoted
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import UNSTATED, may_be_solved
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.declared import Declared, fitting
from corras_cli.io.readings.run_table import ABSENT, Column, RunTable, is_blank
from corras_cli.io.tabular import statuses as words
from corras_cli.io.tabular.columns import are_files, is_constant_within
from corras_cli.io.tabular.numbers import number_of
from corras_cli.io.tabular.statuses import failure_of, status_of, truth_of
from corras_cli.scenario import Status

UNKNOWN = -2
"""This stands in place of a status for a word whose meaning nobody has given."""
ANSWER_CODES = {10.0: True, 20.0: False, 30.0: True}
"""SAT solvers tell their answer by these exit codes. 30 is an optimum."""
_TIMEOUT_CODE = 124
"""The program `timeout` ends with this code."""


def has_exit_codes(column: Column) -> bool:
    whole = (re.fullmatch(r"-?\d+(\.0)?", word) for word in column.filled)
    return column.means(titles.EXIT_CODE) and all(whole)


def _exit_code(word: str) -> int | None:
    """Return an exit code's status. 0 has none, as many solvers also end so when they give up."""
    if not (code := number_of(word)):
        return None if code is None else UNSTATED
    failure = Status.TIMEOUT if code == _TIMEOUT_CODE else Status.CRASH
    return Status.OK if code in ANSWER_CODES else failure


def _flag(column: Column, quality: bool) -> Callable[[str], int | None] | None:
    """Return how to read a flag whose title says which way it points."""
    # Beside a time, `feasible` may be the answer. Beside a score, it says if there is a solution.
    is_titled = column.means(titles.FLAG) or (quality and column.means(titles.FEASIBLE))
    if not is_titled or all(truth_of(word) is None for word in column.filled):
        return None
    # A `timeout` that is always 1 is the limit, and an `error` of 0.3 is a measurement.
    is_limit = column.means("timeout") and set(column.words) <= {"1", "1.0"}
    if is_limit or any(truth_of(word) is None and number_of(word) for word in column.filled):
        return None
    meanings: dict[bool | None, int] = {True: Status.OK, False: Status.OTHER}
    if column.means(titles.CORRECT):
        meanings[False] = Status.WRONG
    elif column.means(titles.FAILURE):
        meanings = {True: failure_of(column.title) or Status.OTHER, False: UNSTATED}
    blank = UNSTATED if column.means(titles.FAILURE) else None
    return lambda word: blank if is_blank(word) else meanings.get(truth_of(word), status_of(word))


def _are_known(cells: Iterable[str], declared: Declared) -> bool:
    return all(
        is_blank(cell) or declared.meaning(cell) is not None or status_of(cell) is not None
        for cell in cells
    )


def may_be_understood(title: str, runs: RunTable, reading: DataOptions) -> bool:
    """Rule most columns out quickly, by their titles and their first cells."""
    is_titled = titles.means(title, titles.OUTCOME, titles.EXPECTED, titles.FEASIBLE)
    return is_titled or _are_known(runs.first_cells(title), Declared.of(title, reading))


def is_understood(column: Column, runs: RunTable, reading: DataOptions) -> bool:
    """Tell whether a column's title, or else each of its words, is in the vocabulary."""
    declared, filled = Declared.of(column.title, reading), column.filled
    is_flag = _flag(column, reading.quality)
    if not filled or column.means(titles.EXPECTED) or is_flag or has_exit_codes(column):
        return bool(filled)
    if column.means(titles.STATUS):
        return any(number_of(w) is None or declared.meaning(w) is not None for w in filled)
    if not _are_known(filled, declared) or are_files(filled):
        return False
    # Each command may begin with `timeout`, and there are solvers of the kind `incomplete`.
    is_varied = len(filled) < len(column.words) or not all(map(failure_of, filled))
    return is_varied and not is_constant_within(column.codes, runs.solver)


def statuses(column: Column, runs: RunTable, values: Array, reading: DataOptions) -> Array:
    """Return what a column says of each run."""
    flag, codes = _flag(column, reading.quality), has_exit_codes(column)
    declared = Declared.of(column.title, reading, flags=not (flag or codes))
    usual = flag or (_exit_code if codes else status_of)
    # Where only failures are marked, a blank is none.
    has_success = any(Status.OK in (usual(w), declared.meaning(w)) for w in column.filled)
    shows_success = flag or codes or has_success

    def meaning(word: str) -> int:
        # What was declared for a flag or a code replaces the usual reading of its other values.
        replaced = (flag and declared.own) or (codes and declared.rest == Status.OTHER)
        found = declared.meaning(word), None if replaced else usual(word), declared.rest
        unsaid = UNKNOWN if shows_success or not is_blank(word) else UNSTATED
        return UNSTATED if word == ABSENT else next((s for s in found if s is not None), unsaid)

    said = column.each(meaning).astype(np.int8)
    undeclared = column.where(lambda word: declared.meaning(word) is None)
    if codes:
        # A solver that tells its answers by its exit code ends with 0 when it has none.
        answering = np.isin(runs.solver, runs.solver[np.isin(column.numbers, list(ANSWER_CODES))])
        said[answering & undeclared & (column.numbers == 0)] = Status.OTHER
    elif (optimal := column.where(words.is_optimal)).any():
        # Beside proofs of optimality, a mere solution may or may not be what was asked for.
        beside = np.isin(runs.instance, runs.instance[optimal]) & column.where(words.answer_of)
        unproved = (beside & ~optimal) | column.where(words.is_feasible)
        said[unproved & undeclared] = declared.rest or UNKNOWN
    # Not having crashed, or not being wrong, doesn't make a run at the cutoff solved.
    is_unclear = not flag and all(truth_of(word) is not None for word in column.filled)
    if reading.cutoff and (declared.own or is_unclear or column.means(titles.CORRECT)):
        said[(said == Status.OK) & ~(values < reading.cutoff)] = UNSTATED
    return said


def merged_status(status: Array, said: Array) -> Array:
    """Add what one more column `said`. The first failure stands, unless it was only `other`."""
    vague = (status == Status.OTHER) & (said > Status.OK) & (said != Status.WRONG)
    stated = (said != UNSTATED) & (said != UNKNOWN)
    replaced = (may_be_solved(status) & stated) | vague | (said == Status.NOT_RUN)
    return np.where(replaced, said, status).astype(np.int8)


def absent_values(runs: RunTable, reading: DataOptions) -> Iterator[str]:
    """Name the values of `solved_if` that no run has. They may be typos, or for other data."""
    for name, wanted in (pair for rule in reading.solved_if for pair in rule.items()):
        words = runs.column(runs.title(name, "`solved_if`")).words
        if absent := [value for value in wanted if not fitting(words, [value])]:
            yield f"`solved_if` lists {listed(absent)} for {quoted(name)}, which no run has."


def by_rules(runs: RunTable, reading: DataOptions, says: Sequence[Array]) -> Array:
    """Apply `solved_if`. What each status column `says` only tells the kinds of failure apart."""
    fits = np.zeros(len(runs.instance), bool)
    for rule in reading.solved_if:
        holds = np.ones_like(fits)
        for name, wanted in rule.items():
            column = runs.column(runs.title(name, "`solved_if`"))
            holds &= column.where(fitting(set(column.words), wanted).__contains__)
        fits |= holds
    if not fits.any():
        raise InputError(f"No run fits `solved_if`. Check {listed(reading.rule_columns)} there.")
    status = np.full(len(fits), Status.OTHER, np.int8)
    # A timeout would keep its score, which a run that fits no rule must not.
    for said in () if reading.quality else says:
        status = merged_status(status, said)
    return np.where(fits, np.int8(Status.OK), status)
