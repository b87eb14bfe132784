"""Proposing the columns that name the instance, the solver, the repetition and the time."""

import re

from corras_cli.errors import InputError, listed
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.points import option
from corras_cli.io.readings.proposal import Proposal, has_statuses, is_measured
from corras_cli.io.readings.wide import propose_solvers
from corras_cli.io.tabular import columns
from corras_cli.io.tabular.numbers import is_text

_HASH = r"(?=.*[a-f])[\da-f]{8,}"
_JOIN_HINT = "Repeat the option to join several."


def propose_keys(proposal: Proposal, files: int, several: bool) -> None:
    """Fill in what the reading doesn't state.

    The proposal is for so many `files`. `several` says that the data has more than one source.
    Columns go by their places in the header, and a free one has no role yet.
    """
    table, stated = proposal.table, proposal.reading
    named = (*stated.repetition, *stated.status_column, *stated.keep_name)
    named += tuple(filter(None, (stated.measured_column, stated.last)))
    free = table.others([*table.matching_any(named), *columns.inline_features(table)])
    # A free column may number the repetitions, hold a measurement, or name something.
    seeds = [p for p in proposal.titled(free, titles.REPETITION) if columns.is_label(table, p)]
    measured = [place for place in free if is_measured(table, place)]
    no_names = [*measured, *seeds, *table.matching_any(stated.rule_columns)]
    no_names += proposal.titled(free, titles.MACHINE, titles.EXPECTED)
    labels = [p for p in free if p not in no_names and not has_statuses(table, p)]
    labels = [place for place in labels if is_text(table.columns[place])]

    instance, solver = _instance_and_solver(proposal, free, labels, files)
    if "instance_column" in proposal.settled:
        recurs = bool(solver or seeds or files > 1)
        instance = _full_name(proposal, instance, labels, solver, recurs)
    repeats = proposal.count(*instance, *solver) < len(table.lines)
    if (seeds := [p for p in seeds if p not in instance + solver]) and (several or repeats):
        proposal.assign("repetition", table.matching_any(stated.repetition) or seeds)

    taken = [*instance, *solver, *table.matching_any(proposal.reading.repetition)]
    free, labels, measured = ([p for p in ps if p not in taken] for ps in (free, labels, measured))
    has_time = bool(
        table.matching_any(filter(None, [stated.measured_column]))
        or proposal.titled(measured, titles.TIME)
        or (stated.quality and proposal.titled(measured, titles.SCORE))
    )
    is_unsure = not (stated.instance_column or "instance_column" in proposal.settled)
    if not (solver or stated.solvers) and (has_time or len(measured) == 1 or is_unsure):
        solver = _ask_for_solver(proposal, labels, instance)
    # Among several files, one whose columns can't be solvers' has the runs of one solver.
    cannot_be_wide = (files > 1 and repeats) or any(has_statuses(table, place) for place in free)
    known = proposal.titled(measured, titles.OWN_TIME, titles.BYPRODUCT, titles.FACT)
    has_only_known = known == measured and proposal.titled(measured, titles.OWN_TIME)
    has_one_solver = has_time or has_only_known or (len(measured) == 1 and cannot_be_wide)
    is_long = solver or (several and has_one_solver and not stated.solvers)
    if not is_long:
        propose_solvers(proposal, table.others([*taken, *columns.inline_features(table)]))
    elif not stated.measured_column:
        _propose_time(proposal, [place for place in free if place not in solver], measured)


def _instance_and_solver(
    proposal: Proposal, free: list[int], labels: list[int], files: int
) -> tuple[list[int], list[int]]:
    """Return the instance's columns, and the solver's if those are stated or titled so."""
    table, stated, count = proposal.table, proposal.reading, proposal.count
    solver = [table.place(name, "--solver-column") for name in stated.solver_column]
    if solver or stated.solvers:
        return _instance(proposal, free, labels, solver, files), solver
    usual = [place for place in table.known(columns.SOLVER) if place in free]
    usual += [p for p in proposal.titled(free, titles.CONFIGURATION) if columns.is_label(table, p)]
    if not stated.measured_column:
        # A column of nothing but the table's own titles names a wide table's winner.
        usual = [place for place in usual if not set(table.columns[place]) <= {*table.header, ""}]
    instance = _instance(proposal, free, labels, usual, files)
    if not (usual := [place for place in usual if place not in instance]):
        return instance, []
    # The solver varies within an instance. A `method` that says to minimise it doesn't.
    first = max(usual, key=lambda place: count(place, *instance) > count(*instance))
    varied = [p for p in proposal.titled(usual, titles.CONFIGURATION) if count(p) > 1]
    return instance, proposal.assign("solver_column", list(dict.fromkeys([first, *varied[:1]])))


def _ask_for_solver(proposal: Proposal, labels: list[int], instance: list[int]) -> list[int]:
    """Offer the columns that vary within an instance, and whose values meet several instances."""
    count, question = proposal.count, f"which column names the solvers? {_JOIN_HINT}"
    likely = [p for p in labels if count(p, *instance) > max(count(p), count(*instance))]
    return proposal.ask("solver_column", likely, question) if likely else []


def _instance(
    proposal: Proposal, free: list[int], labels: list[int], solver: list[int], files: int
) -> list[int]:
    """Propose the column that names the instances. `labels` are the free columns of text."""
    table, count = proposal.table, proposal.count
    if stated := proposal.reading.instance_column:
        return [table.place(name, "--instance-column") for name in stated]
    # Beside several solvers, what differs in every row names a run, as a job's number does.
    most_names = len(table.lines) - any(count(place) > 1 for place in solver)
    free = [place for place in free if place not in solver]
    usual, sure = columns.titled_as_instance(table, free), table.known(columns.SURELY_INSTANCE)
    usual = [place for place in usual if place in sure or count(place) <= most_names]
    labels = [p for p in labels if p in free and 1 < count(p) <= most_names] or labels
    families = proposal.titled(labels, titles.FAMILY)
    families += table.matching_any(filter(None, [proposal.reading.group_by]))
    labels = [place for place in labels if place not in families] or labels
    # pandas and R write the rows' names first, without a title.
    untitled = [0] if 0 in free and not table.header[0] and (0 in labels or not labels) else []
    likely = usual[:1] or untitled or [place for place in labels if place in free]
    # Files that outnumber the names in them may each be an instance, with a row per solver.
    is_by_file = not usual and files > max(map(count, likely), default=1)
    if len(likely) == 1 and not is_by_file:
        return proposal.assign("instance_column", likely)
    question = f"which column names the instances? {_JOIN_HINT}"
    if is_by_file:
        solvers = "" if solver else option("--solver-column", *table.titles(likely[:1]))
        whole = f"{option('--instance-column', titles.FILE)} {solvers}".strip()
        question += f"\n  {whole}    if each file is one instance"
    if not (likely := likely or [place for place in free if columns.is_label(table, place)]):
        raise InputError(
            f"{table.source}: no column seems to name the instances, out of {listed(table.header)}"
            f". Name it with --instance-column, or give {titles.FILE!r} if each file is one."
        )
    # Beside two columns whose names repeat, a name that doesn't is likely the run's.
    repeating = sum(count(place) < len(table.lines) for place in likely) > 1
    likely.sort(key=lambda place: (repeating and count(place) == len(table.lines), -count(place)))
    return proposal.ask("instance_column", likely, question)


def _full_name(
    proposal: Proposal, key: list[int], labels: list[int], solver: list[int], recurs: bool
) -> list[int]:
    """Where the names in `key` repeat, use a column of hashes, or put the family before them.

    `recurs` says that an instance is expected in several rows, as it is in a long table.
    """
    table, count = proposal.table, proposal.count
    if (runs := count(*key, *solver)) == len(table.lines):
        return key
    splitting = [place for place in labels if count(place, *key, *solver) > runs]
    for place in splitting:
        # Where each instance recurs, a hash that never does is the run's.
        is_name = count(place) == count(place, *key) <= len(table.lines) - recurs
        if is_name and all(re.fullmatch(_HASH, cell) for cell in table.columns[place]):
            return proposal.assign("instance_column", [place])
    full = key + proposal.titled(splitting, titles.FAMILY)
    # The family comes first, then the name, and then a model's data file.
    full.sort(key=lambda p: (p in table.known(["datafile"]), p in key, table.header[p]))
    return proposal.assign("instance_column", full)


def _propose_time(proposal: Proposal, free: list[int], measured: list[int]) -> None:
    titled, quality = proposal.titled, proposal.reading.quality
    usual = titled(free, titles.SCORE if quality else titles.TIME)
    if len(usual) > 1:
        usual = [place for place in usual if not is_text(proposal.table.columns[place])] or usual
    times = [] if quality else titled(free, titles.ANY_TIME)
    unlike = titled(free, titles.PART_TIME, titles.MEMORY, titles.SPREAD, titles.FACT)
    unlike += titled(free, titles.ROW_NUMBER, titles.MACHINE, titles.OUTCOME, "user|system")
    by_likelihood = (
        usual,
        titled(times, "total ?time"),
        *([place for place in places if place not in unlike] for places in (times, measured)),
        measured or free,
    )
    if not (likely := next(filter(None, by_likelihood), None)):
        raise InputError(f"{proposal.table.source} has no column for the times. Add one.")
    if len(likely) > 1:
        question = f"which column holds the {'scores' if quality else 'times'}?"
        proposal.ask("time_column", likely, question)
    else:
        proposal.assign("time_column", likely)
