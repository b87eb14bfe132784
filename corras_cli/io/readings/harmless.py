"""The rule for a column without a role. It is harmless, or else it is open.

It looks only at the runs that count as solved so far, since the others have failed anyway.
"""

from collections.abc import Sequence

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import counted, quoted
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.declared import NEAR_ZERO, are_sentinels, masked
from corras_cli.io.readings.outcomes import Outcomes
from corras_cli.io.readings.points import commonest, option
from corras_cli.io.readings.repetitions import Repetitions
from corras_cli.io.readings.run_table import ABSENT, Column, RunTable, is_blank
from corras_cli.io.tabular.columns import encode
from corras_cli.io.tabular.statuses import truth_of
from corras_cli.judging import TOLERANCE

_COMMON = 0.2
"""A value that more than this share of the runs have may mean something."""
_MAY_REPEAT = (titles.MEMORY, titles.MACHINE, titles.SETTING)
"""Under these titles, a value may be common."""


def _values(column: Column, runs: RunTable, solved: Array) -> tuple[Array, Array, Array]:
    """Return the solved runs that have the column, their numbers, and which lack a value.

    The numbers are all NaN if the column is mostly text.
    """
    present, blank = column.where(ABSENT.__ne__), column.where(is_blank)
    if column.means(*_MAY_REPEAT, titles.ANY_TIME, titles.EFFORT):
        # What a solver never reports, it lacks in no run.
        present &= np.isin(runs.solver, runs.solver[~blank])
    rows = np.flatnonzero(solved & present)
    numbers, blank = column.numbers[rows], blank[rows]
    if column.means(titles.SETTING) or 2 * np.isnan(numbers[~blank]).sum() > (~blank).sum():
        return rows, np.full(len(rows), np.nan), blank | (numbers <= 0)
    numbers = np.where(np.abs(numbers) <= NEAR_ZERO, 0, numbers)
    return rows, numbers, are_sentinels(numbers)


def _is_spread(codes: Array) -> bool:
    """Tell whether no value is common."""
    return bool(np.bincount(codes).max() <= max(1, _COMMON * len(codes)))


def _is_harmless(column: Column, runs: RunTable, solved: Array) -> bool:
    """Apply the rule that docs/data.md states under "When corras stops"."""
    rows, numbers, lacking = _values(column, runs, solved)
    by_number = len(column.words) + np.unique(numbers, return_inverse=True)[1]
    codes = np.where(np.isnan(numbers), column.codes[rows], by_number)
    if not rows.size or not np.ptp(codes):
        return True
    # Each run is compared with the next one, in the order of instance and value.
    instance, solver = runs.instance[rows], runs.solver[rows]
    order = np.lexsort((solver, codes, instance))
    one, other = order[:-1], order[1:]
    together = instance[one] == instance[other]
    close = np.isclose(numbers[one], numbers[other], TOLERANCE, 0)
    agree = together & (close | (codes[one] == codes[other]))
    # A fact about the instance is the same for all solvers. A blank or a sentinel is such a fact
    # only if two solvers share it, since it may also be one solver's failure.
    confirmed = np.unique(codes[one[agree & (solver[one] != solver[other])]])
    is_confirmed = len(confirmed) > 1 and np.isin(codes[lacking], confirmed).all()
    if is_confirmed and np.array_equal(agree, together):
        return True
    if lacking.any() or all(truth_of(w) is not None or is_blank(w) for w in column.words):
        return False
    zeros = np.count_nonzero(numbers == 0)
    if column.means(titles.ANY_TIME) and (numbers % 1 > 0).any():
        return True
    if column.means(*_MAY_REPEAT) and not zeros:
        return True
    # What solvers mostly agree on is a result, and where they differ one of them may be wrong.
    is_result = 2 * agree.sum() >= together.sum() > agree.sum()
    if is_result or zeros > _COMMON * len(rows) or not _is_spread(codes):
        return False
    if not np.isnan(numbers).all():
        return True
    # Texts that all differ may be a few messages, but for their numbers and the runs' names.
    stems = [name.partition(".")[0] for name in runs.instances]
    each = zip(column.cells(rows), instance.tolist(), solver.tolist(), strict=True)
    forms = [masked(c.replace(stems[i], "").replace(runs.solvers[s], "")) for c, i, s in each]
    return len(set(forms)) == 1 or _is_spread(encode(forms).codes)


def _commonest_values(column: Column, runs: RunTable, solved: Array) -> str:
    """Describe a column by its commonest values, and by those that stand for no value."""
    rows, _, lacking = _values(column, runs, solved)
    parts = (commonest(column.cells(rows[own])) for own in (lacking, ~lacking) if own.any())
    return f"  {quoted(column.title)}: {', '.join(parts)}"


def drop_other_columns(outcomes: Outcomes, kept: Array, by_file: Sequence[DataOptions]) -> None:
    """Leave out the columns without a role, and ask about those that aren't harmless."""
    runs, reading, answers = outcomes.runs, outcomes.reading, outcomes.answers
    solved, repetitions = outcomes.solved & kept, Repetitions(runs, kept, reading)
    repetitions.ask_about_sections()
    in_rules = {runs.title(name, "`solved_if`") for name in reading.rule_columns}
    replaced = {column.title for column in answers.statuses if in_rules} - in_rules
    runs.dropped_columns |= dict.fromkeys(sorted(replaced), "`solved_if` takes its place")
    apart, lines = [], {}
    for title in sorted(set(runs.titles).difference(in_rules, outcomes.evidence)):
        is_fact = title in runs.shared or title == reading.group_by
        needs_check = not (is_fact or reading.ignore_rest)
        reason = "not needed" if needs_check or is_fact else "--ignore-rest"
        runs.dropped_columns[title] = reason
        if repetitions.rows.size and repetitions.are_told_apart(column := runs.column(title)):
            apart.append(column)
        elif needs_check and not _is_harmless(column := runs.column(title), runs, solved):
            lines[title] = _commonest_values(column, runs, solved)
    for column in () if reading.ignore_rest else answers.objectives:
        # An objective is understood only beside a proof that it is the best, or of none.
        unproved = solved & ~answers.optimal & (answers.answer != 0)
        if not _is_harmless(column, runs, unproved):
            lines[column.title] = _commonest_values(column, runs, unproved)
    if apart:
        repetitions.ask(apart, by_file[runs.file[repetitions.rows[0]]])
    if lines:
        first = next(iter(lines))
        likely = (t for t in lines if titles.means(t, titles.LIKE_OBJECTIVE))
        objectives = (
            f"If {quoted(t)} is the objective, to compare the optima: "
            + option("--status-column", t)
            for t in likely
            if answers.optimal.any() and t not in outcomes.evidence
        )
        runs.points.add(
            runs.sources(solved),
            f"{counted(len(lines), 'column')} may say that runs failed. The "
            f"{counted(int(solved.sum()), 'run')} that count as solved so far have:",
            *lines.values(),
            f"Name a column's solved values, as in {option('--solved', f'{first}=VALUE')},",
            f"or its failed ones: {option('--failed', f'{first}=VALUE')}. VALUE may be empty.",
            "If it takes several columns to tell, list the cases in a reading:",
            "  solved_if: [{COLUMN: VALUE, ANOTHER: [VALUE, VALUE]}]",
            *objectives,
            "If the remaining columns say nothing about the runs: --ignore-rest",
        )
