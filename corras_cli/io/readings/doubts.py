"""Instances and solvers that may be none: summaries, measurements, and files of features.

The arrays here have a row per instance and a column per solver, as in `tabular.summaries`.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import listed, quoted
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import OVERSHOOT, TIMEOUT_FACTORS, check_shape
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.outcomes import Outcomes
from corras_cli.io.readings.points import option
from corras_cli.io.readings.run_table import RunTable
from corras_cli.io.tabular import summaries
from corras_cli.io.tabular.columns import is_among
from corras_cli.io.tabular.summaries import LEAST_VALUES
from corras_cli.scenario import Status

SURE = SUMMARY, COUNT = "summary column", "a count"
"""A column with one of these reasons is surely no solver, and is left out without asking."""
_SAMPLE = 30
"""This many instances are enough to tell a statistic by."""
_TOO_GOOD = 5
"""A solver is seldom this many times faster than the best choice among all of the others."""

Doubts = Iterator[tuple[int, str]]
"""Each doubt is a column's place, and the reason why it may be no solver."""


def drop_doubtful_names(outcomes: Outcomes, stated: DataOptions) -> None:
    """Leave out each doubtful name unless the user vouches for it, and ask unless it is sure."""
    runs = outcomes.runs
    values, solved = _grid(outcomes)
    _drop_instances(runs, values, solved, stated)
    rows = ~is_among(runs.instances, runs.dropped_instances)
    # These solvers are known only by the titles of a wide table.
    title_only = {b.solver.names[0] for b in runs.blocks if b.is_title_only and not stated.solvers}
    values, solved = values[rows], solved[rows]
    for place, doubt in _summary_columns(runs.solvers, values, solved):
        if doubt in SURE or not stated.solvers:
            _drop_solver(runs, runs.solvers[place], doubt, title_only, stated)
    left = ~is_among(runs.solvers, runs.dropped_solvers)
    names, cutoff = list(compress(runs.solvers, left)), outcomes.reading.cutoff
    for place, doubt in _unlikely_solvers(names, values[:, left], solved[:, left], cutoff):
        if names[place] in title_only:
            _drop_solver(runs, names[place], doubt, title_only, stated)
    if title_only and runs.file.any():
        _ask_about_features(outcomes, title_only.difference(stated.keep_name))


def _grid(outcomes: Outcomes) -> tuple[Array, Array]:
    """Return each solver's largest value on each instance, and whether it solved the instance."""
    runs, failed = outcomes.runs, ~outcomes.solved
    shape = len(runs.instances), len(runs.solvers)
    check_shape((*shape, 1), len(runs.instance), runs.blocks[0].table.source)
    values = np.full(shape, np.nan)
    timeless = np.isnan(outcomes.values) & (outcomes.status > Status.OK)
    np.fmax.at(values, (runs.instance, runs.solver), np.where(timeless, np.inf, outcomes.values))
    solved = ~np.isnan(values)
    solved[runs.instance[failed], runs.solver[failed]] = False
    return values, solved


def _ask(runs: RunTable, own: Array, name: str, doubt: str, kind: str, remedy: str) -> None:
    runs.points.add(
        runs.sources(own),
        f"{quoted(name)} {doubt}.",
        f"If it is no {kind}: {option(remedy, name)}",
        f"If it is one: {option('--keep-name', name)}",
    )


def _drop_instances(runs: RunTable, values: Array, solved: Array, stated: DataOptions) -> None:
    runs.dropped_instances |= dict.fromkeys(stated.ignore_row, "--ignore-row")
    # A total is looked for at the end, so the instances are put in the table's order.
    first = np.full(len(runs.instances), len(runs.instance))
    np.minimum.at(first, runs.instance, np.arange(len(runs.instance)))
    rows = [r for r in np.argsort(first).tolist() if runs.instances[r] not in stated.ignore_row]
    found = summaries.summary_rows([runs.instances[r] for r in rows], values[rows], solved[rows])
    for name in sorted(found.keys() - {"", *stated.keep_name}):
        runs.dropped_instances[name] = "summary row"
        if doubt := found[name]:
            own = runs.instance == runs.instances.index(name)
            _ask(runs, own, name, doubt, "instance", "--ignore-row")


def _drop_solver(
    runs: RunTable, name: str, doubt: str, title_only: set[str], stated: DataOptions
) -> None:
    is_named = name in ("", *stated.keep_name, *stated.solvers)
    if is_named or name in runs.dropped_solvers or (stated.only and stated.wants(name)):
        return
    runs.dropped_solvers[name] = doubt if doubt in SURE else "--ignore-rest"
    is_settled = doubt in SURE or (name in title_only and stated.ignore_rest)
    if stated.wants(name) and not is_settled:
        remedy = "--ignore-column" if name in title_only else "--exclude"
        _ask(runs, runs.solver == runs.solvers.index(name), name, doubt, "solver", remedy)


def _summary_columns(names: Sequence[str], values: Array, solved: Array) -> Doubts:
    """Find the columns that sum up the others, by their titles or by their numbers."""
    titled = [place for place, name in enumerate(names) if summaries.is_summary(name)]
    body = np.delete(np.arange(len(names)), titled)
    if not (rows := solved[:, body].any(1)).any():
        return
    values, solved = values[rows], solved[rows]
    for times in (np.where(solved, values, np.inf), np.where(np.isnan(values), np.inf, -values)):
        least = times[:, body].min(1)
        ties = times[:, body] == least[:, None]
        always = ties.all(0)
        # A column is the others' best if it always has the best value, and never alone.
        if always.any() and ties[:, ~always].any(1).all() and len(np.unique(least)) > LEAST_VALUES:
            yield from ((place, SUMMARY) for place in body[always].tolist())
            body = body[~always]
    for place in titled:
        own = values[:, place]
        sure = summaries.is_confirmed(names[place], own, values[:, body], solved[:, body])
        yield place, SUMMARY if sure else summaries.UNCONFIRMED
    sample = values[np.isfinite(values[:, body]).all(1)][:_SAMPLE, body]
    for place, own in enumerate(sample.T if 2 < len(body) <= _SAMPLE else ()):
        others = np.delete(sample, place, 1)
        # A match may be chance among few fractions, or if one of the others is always fastest.
        if len(np.unique(own[own % 1 > 0])) <= LEAST_VALUES or not np.ptp(others.argmin(1)):
            continue
        # The best of just some solvers has another column's value in each row, and is no copy.
        same = others == own[:, None]
        is_picked = same.any(1).all() and not same.all(0).any()
        statistics = (statistic(others, 1) for statistic in summaries.STATISTICS)
        if is_picked or summaries.agrees(own, statistics):
            yield int(body[place]), "seems to be computed from the others"


def _unlikely_solvers(
    names: Sequence[str], values: Array, solved: Array, cutoff: float | None
) -> Doubts:
    """Find the columns whose titles or numbers are unlike those of a solver's times."""
    timed = [titles.means(name, titles.ANY_TIME) for name in names]
    for place, name in enumerate(names):
        is_measure = titles.means(name, titles.OWN_TIME, titles.BYPRODUCT, titles.OUTCOME)
        if is_measure or (timed[place] and not all(timed)):
            yield place, "is named like a measurement"
    if len(names) < 3 or len(values) < LEAST_VALUES:
        return
    finite, limit = np.where(np.isfinite(values), values, 0), cutoff or np.inf
    fractional, top = (finite != finite.round()).any(0), finite.max(0)
    # A timeout is written as the cutoff, or as the largest time of a solver that reaches it.
    timeouts = [limit, *top[fractional & (top >= limit)]]
    is_whole = ~fractional & np.isfinite(values).any(0) & (fractional.sum() > 1)
    times_out = np.asarray(np.isclose(top[:, None], timeouts, OVERSHOOT / 10).any(1))
    times_out |= np.isinf(values).any(0)
    ceiling = (1 + OVERSHOOT) * max(TIMEOUT_FACTORS[-1] * limit, np.median(top[~is_whole]))
    for place, own in enumerate(finite.T):
        # Timeouts may be written as any one number.
        if len(np.unique(own[own > ceiling])) > 1:
            yield place, COUNT if is_whole[place] else "goes far beyond the others' timeouts"
        elif is_whole[place] and not times_out[place]:
            yield place, "holds whole numbers, unlike the other solvers, and shows no timeout"
    costs = np.where(solved, finite, cutoff or 0)
    order = np.argsort(costs.sum(0), kind="stable").tolist()
    rest = np.minimum.accumulate(costs[:, order[::-1]], axis=1)[:, ::-1]
    # Several such columns hide each other, so the best few are held against all of the rest.
    for rank, place in enumerate(order[: len(names) // 2] if cutoff else ()):
        own, others = costs[:, place], rest[:, rank + 1]
        if not solved[:, place].all():
            return
        if _TOO_GOOD * own.sum() < others.sum() and 2 * (own < others).sum() > len(own):
            for suspect in order[: rank + 1]:
                yield suspect, "never fails, and is too fast beside the others"


def _ask_about_features(outcomes: Outcomes, title_only: set[str]) -> None:
    """Ask about a file that may hold features, which look like more solvers' times."""
    runs, values = outcomes.runs, outcomes.values
    limit = outcomes.reading.cutoff or np.inf
    at_timeout = [np.isclose(values, n * limit, OVERSHOOT) for n in TIMEOUT_FACTORS]
    stopped = np.any([*at_timeout, outcomes.status > Status.OK], 0)
    for file, source in {block.file: block.table.source for block in runs.blocks}.items():
        own, name = runs.file == file, Path(source).name.lower()
        solvers = [runs.solvers[place] for place in np.unique(runs.solver[own])]
        # Its solvers are in no other file, and nothing but a title says that they are solvers.
        is_apart = not np.isin(runs.solver[~own], runs.solver[own]).any()
        is_apart &= title_only.issuperset(solvers)
        is_unlike = len(solvers) > 1 and stopped.any() and not stopped[own].any()
        if is_apart and (is_unlike or "feat" in name or "cost" in name):
            flag = "--feature-costs" if "cost" in name else "--features"
            runs.points.add(
                source,
                "it has no solver in common with the other files, and doesn't look like runs.",
                f"If it describes the instances: {option(flag, source)}",
                f"If {listed(solvers, 3)} are solvers: {option('--keep-name', solvers[0])}",
            )
