"""How each run ended, by its time and by the columns of evidence."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import listed
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import UNSTATED, Records, may_be_solved, unsolved
from corras_cli.io.readings import evidence
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.answers import Answers
from corras_cli.io.readings.declared import Declared, are_sentinels
from corras_cli.io.readings.points import ignoring, option
from corras_cli.io.readings.run_table import Column, RunTable, is_blank
from corras_cli.io.readings.times import finish_times, read_times
from corras_cli.io.tabular.numbers import number_of
from corras_cli.io.tabular.statuses import status_of
from corras_cli.io.tabular.summaries import LEAST_VALUES
from corras_cli.io.tabular.table import normalized
from corras_cli.judging import INFINITE
from corras_cli.scenario import Provenance, Status


def without_absent_values(runs: RunTable, reading: DataOptions) -> DataOptions:
    """Drop COLUMN=VALUE where the column has none of its values, so that a typo settles nothing."""
    unmatched = set()
    for title in runs.titles:
        declared = replace(Declared.of(title, reading), general={})
        if declared.own and all(declared.meaning(w) is None for w in runs.column(title).words):
            unmatched.add(normalized(title))

    def kept(words: Sequence[str]) -> list[str]:
        return [w for w in words if "=" not in w or normalized(w.split("=")[0]) not in unmatched]

    return replace(reading, solved=kept(reading.solved), failed=kept(reading.failed))


def propose_evidence(runs: RunTable, reading: DataOptions) -> list[Column]:
    """Return the columns that say how runs ended: those that are stated, and those understood."""
    stated = {runs.title(name, "--status-column") for name in reading.status_column}
    stated |= {title for title in runs.titles if Declared.of(title, reading).own}
    likely = (t for t in runs.titles if t in stated or evidence.may_be_understood(t, runs, reading))
    columns = map(runs.column, likely)
    found = [c for c in columns if c.title in stated or evidence.is_understood(c, runs, reading)]
    expected = Answers(found, runs, reading).expected
    # A column of a wide table that belongs to no solver can only give the expected answer.
    own = [c for c in found if not (c.title in runs.shared or c.means(titles.EXPECTED))]
    is_compared = any(np.isfinite(column.numbers).any() for column in expected)
    objective = titles.LIKE_OBJECTIVE if is_compared else titles.OBJECTIVE
    objectives = (t for t in runs.titles if titles.means(t, objective) and t not in runs.shared)
    own += (c for c in map(runs.column, objectives) if np.isfinite(c.numbers).any())
    chosen = [*own, *(c for c in found if c.title in stated), *(expected if own or stated else ())]
    return sorted({c.title: c for c in chosen}.values(), key=lambda column: column.title)


class Outcomes:
    """These are the runs' values and statuses, by their times and these columns of evidence."""

    def __init__(self, runs: RunTable, reading: DataOptions, columns: Sequence[Column]) -> None:
        self.runs, self.reading = runs, reading
        self.evidence = tuple(column.title for column in columns)
        self.answers = Answers(columns, runs, reading)
        has_no_status = not any(column.means(titles.STATUS) for column in self.answers.statuses)
        self.values, self.status, self.unit = read_times(runs, reading, has_no_status)
        self.says: dict[Column, Array] = {}
        for column in self.answers.statuses:
            said = self.says[column] = evidence.statuses(column, runs, self.values, reading)
            # An unknown word that the expected answers have too is an answer.
            unknown = (said == evidence.UNKNOWN) & column.where(lambda word: not status_of(word))
            said[unknown & np.isfinite(self.answers.given(column))] = Status.OK
        # The first failure gives its kind, and a timeout isn't `correct` either.
        says = [self.says[c] for c in sorted(self.says, key=lambda c: c.means(titles.FLAG))]
        if reading.solved_if:
            says, self.says = [evidence.by_rules(runs, reading, says)], {}
        for said in says:
            self.status = evidence.merged_status(self.status, said)

    @property
    def solved(self) -> Array:
        """Mark the runs that count as solved so far."""
        failed = unsolved(self.values, self.status, self.reading.cutoff)
        return np.asarray(may_be_solved(self.status) & np.isfinite(self.values) & ~failed)

    def judge(self, stated: DataOptions) -> None:
        """Fail the wrong answers. Only runs that are kept so far are compared with each other."""
        if not self.evidence:
            return
        runs, solved = self.runs, self.solved & self.runs.kept()
        wrong = self.answers.unexpected() & may_be_solved(self.status)
        confirmed, answered = (len(np.unique(runs.instance[m])) for m in (solved & ~wrong, solved))
        unstated = [c.title for c in self.answers.expected if c.title not in stated.status_column]
        if unstated and 2 * confirmed < answered:
            runs.points.add(
                runs.sources(wrong),
                f"on most instances, no solver's answer is the one in {listed(unstated)}.",
                f"If that has the right answers: {option('--status-column', *unstated)}",
                f"If not: {option('--ignore-column', *unstated)}",
            )
        self.answers.ask_about_expected(solved)
        self.status[wrong] = Status.WRONG
        self.answers.judge(self.status, solved & ~wrong)

    def ask_about_cells(self, kept: Array) -> None:
        """Ask about each cell without a meaning, unless its run has failed anyway."""
        solved, timeless = self.solved, may_be_solved(self.status) & np.isnan(self.values)
        for column, said in self.says.items():
            undecided = solved | (timeless & ~column.where(is_blank))
            if any(map(status_of, column.filled)):
                otherwise = "If it depends on another column, use `solved_if` in a reading."
            else:
                otherwise = ignoring(column.title)
            self.runs.complain(
                kept & undecided & (said == evidence.UNKNOWN),
                column.title,
                "may or may not mean solved.",
                "Declare each with --solved WORD, --failed WORD or, for no run, --not-run WORD.",
                otherwise,
            )
        finish_times(self.runs, self.values, self.status, kept, self.reading)

    def ask_about_values(self, kept: Array, stated: DataOptions) -> None:
        """Ask about scores that may stand for none, and about times that reach a stated limit."""
        runs, values, solved = self.runs, self.values, self.solved & kept
        if stated.quality:
            suspect = solved & are_sentinels(np.where(solved, values, 0))
            suspect &= ~np.isin(values, np.array(list(map(number_of, stated.solved)), float))
            # A negative score is the worst one where higher is better, and may be chance among few.
            if stated.maximize or len(np.unique(values[solved])) <= LEAST_VALUES:
                suspect &= np.abs(values) >= INFINITE
            remedy = "Say which with --failed=VALUE or --solved=VALUE."
            runs.complain(suspect, None, "may stand for a failure, or be a real score.", remedy)
            return
        for title in (t for t in runs.titles if titles.means(t, titles.LIMIT)):
            if title not in self.evidence and not stated.ignore_rest:
                column, unstated = runs.column(title), solved & (self.status == UNSTATED)
                runs.complain(
                    unstated & (values >= column.numbers) & (column.numbers > 1),
                    title,
                    "is a limit below the cutoff, and these runs reached it.",
                    "If they were stopped there, give the lowest limit as --cutoff.",
                    ignoring(title),
                )

    def records(self, file: int, provenance: Provenance) -> Records:
        """Return the runs that are kept of one file, in their order."""
        runs, own = self.runs, self.runs.file == file
        block = next(block for block in runs.blocks if block.file == file)
        rows = np.flatnonzero(own & runs.kept())
        instances, instance = _present(runs.instances, runs.instance[own], runs.dropped_instances)
        solvers, solver = _present(runs.solvers, runs.solver[own], runs.dropped_solvers)
        names = instances, solvers, instance[runs.instance[rows]], solver[runs.solver[rows]]
        arrays = self.values[rows], self.status[rows], runs.repetition[rows]
        seeds = frozenset(block.repetition.names) - {""}
        return Records(*names, *arrays, block.table.source, provenance, self.unit, seeds)


def _present(
    names: Sequence[str], codes: Array, gone: Collection[str]
) -> tuple[tuple[str, ...], Array]:
    """Return the names that these codes use and that are not gone, and each name's new code."""
    kept = [code for code in np.flatnonzero(np.bincount(codes)).tolist() if names[code] not in gone]
    new = np.zeros(len(names), np.intp)
    new[kept] = range(len(kept))
    return tuple(names[code] for code in kept), new
