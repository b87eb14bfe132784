"""What `compare` can compare: a solver, a model, or another selector's picks."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError, counted, listed, quoted
from corras_cli.evaluation.scoring import Outcome, score_selector
from corras_cli.evaluation.unseen import new_instances
from corras_cli.io.files.kinds import MODEL
from corras_cli.io.tabular.forms import read_source
from corras_cli.scenario import Scenario
from corras_cli.selection.policies import following
from corras_cli.selection.selector import Selector

Picks = Mapping[str, str]
"""Instance → solver."""
Loaded = Selector | Picks
Given = str | PathLike[str] | Loaded
"""A solver's name, the path of a model or of a table of picks, or either of those in memory."""


@dataclass(frozen=True, eq=False)
class Contestant:
    """One side of a comparison, with its outcome on each of the scenario's instances."""

    outcome: Outcome
    unusable: Mapping[str, Array]
    """Each reason why outcomes say nothing, worded to follow `on which`, marks its instances."""
    seen: Array
    """This marks the instances that a model was trained on."""


def read_picks(path: Path, encoding: str) -> Picks:
    table = read_source(path, encoding)
    # `corras select --format csv` gives its picks as rank_1.
    places = table.matching("instance"), table.matching("solver") or table.matching("rank_1")
    if any(len(own) != 1 for own in places):
        raise InputError(
            f"{path} is not a model, so it must be a table of picks, with one column named "
            f"'instance' and one named 'solver'. Its columns: {listed(table.header)}."
        )
    table.check()
    picks: dict[str, str] = {}
    instances, solvers = (table.columns[place] for (place,) in places)
    for line, instance, solver in zip(table.lines, instances, solvers, strict=True):
        if (instance or solver) and picks.setdefault(instance, solver) != solver:
            raise InputError(
                f"{path}, {table.row_word} {line}: {quoted(instance)} has two picks, "
                f"{listed([picks[instance], solver])}. Keep one row for each instance."
            )
    return picks


def of_picks(name: str, picks: Picks, scenario: Scenario) -> Contestant:
    columns = {solver: column for column, solver in enumerate(scenario.solvers)}
    chosen = [picks.get(instance) for instance in scenario.instances]
    if not any(chosen):
        raise InputError(
            f"{name} has a pick for none of the instances. It names {listed(picks, 2)}, and "
            f"{scenario.name} has {listed(scenario.instances, 2)}. Give them the same names."
        )
    if unknown := sorted({solver for solver in chosen if solver} - columns.keys()):
        raise InputError(
            f"{name} picks {listed(unknown)}, but the solvers of {scenario.name} are "
            f"{listed(scenario.solvers, 20)}. Use those names, or add the runs."
        )
    picked = np.array([columns.get(solver or "", -1) for solver in chosen])
    not_run = np.isnan(scenario.runs.observed[np.arange(len(picked)), picked])
    unusable = {f"{name} has no pick": picked < 0, f"a run of {name} is missing": not_run}
    return Contestant(Outcome.of_picks(scenario.runs, picked), unusable, np.zeros_like(not_run))


def of_model(
    name: str, selector: Selector, scenario: Scenario, policy: str, cores: int, feature_costs: bool
) -> Contestant:
    seen = np.ones(len(scenario.instances), bool)
    seen[new_instances(selector, scenario)] = False
    if seen.all():
        raise InputError(
            f"{name} was trained on all {counted(len(seen), 'instance')} of {scenario.name}, which "
            "would flatter it. Compare on runs of other instances. To learn from this data alone "
            "whether a refit would gain, use `corras evaluate OLD_MODEL DATA`."
        )
    rows, follower = np.arange(len(seen)), following(selector, policy, cores)
    tested = score_selector(follower, scenario, rows, "plans", cores, feature_costs)
    not_run = np.asarray((tested.planned & np.isnan(scenario.runs.observed)).any(1))
    unusable = {f"{name} was trained": seen, f"a run that {name} plans is missing": not_run}
    return Contestant(tested.final, unusable, seen)


def resolve(given: Given, role: str, scenario: Scenario, encoding: str) -> tuple[str, Loaded]:
    """Name and load the `base` or the `new` side. A solver's name comes before a file's."""
    if isinstance(given, Selector):
        return f"the {role} model", given
    if isinstance(given, Mapping):
        return f"the {role} selector", given
    if isinstance(given, str) and given in scenario.solvers:
        return given, dict.fromkeys(scenario.instances, given)
    path = Path(given)
    if MODEL.is_at(path) or (path.suffix == ".pkl" and path.exists()):
        return str(path), Selector.load(path)
    # A workbook's sheet follows its name after a hash sign.
    if path.is_dir() or not (path.exists() or Path(str(path).partition("#")[0]).is_file()):
        raise InputError(
            f"--{role} {quoted(str(given))} is neither a file nor a solver of {scenario.name}. "
            f"Give a model, a table of picks, or one of {listed(scenario.solvers, 20)}."
        )
    return str(path), read_picks(path, encoding)
