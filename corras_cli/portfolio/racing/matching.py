"""This module matches a model to the YAML file: its unit of time, its goal and its solvers."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import compress

from corras_cli.core.measure import SECONDS, Measure
from corras_cli.errors import InputError, SettingError, listed
from corras_cli.portfolio.collecting.identity import identity
from corras_cli.portfolio.config import PortfolioConfig
from corras_cli.selection.selector import Selector

MOSTLY_WRONG = 0.5


def unit_seconds(measure: Measure, given: str | None, cutoffs: Sequence[float]) -> float:
    """Return the seconds in the model's unit of time, given the user's `cutoffs` in seconds."""
    if given not in (None, *SECONDS):
        raise SettingError("time_unit", f"must be one of {', '.join(SECONDS)}, not {given!r}.")
    if measure.cutoff is None:
        if given:
            raise InputError("The model knows quality scores, not times. Leave out --time-unit.")
        return 1.0
    if given and measure.unit not in (None, given):
        raise InputError(f"The model's times are in {measure.unit}. Leave out --time-unit.")
    if unit := measure.unit or given:
        return SECONDS[unit]
    own = measure.cutoff
    fitting = [
        unit
        for unit, length in SECONDS.items()
        if any(math.isclose(own * length, cutoff) for cutoff in cutoffs)
    ]
    if fitting and "s" not in fitting:
        raise InputError(
            f"The model doesn't know its unit of time, and its cutoff of {own:g} is this run's "
            f"if that unit is {fitting[0]}. Say which with --time-unit {fitting[0]} or "
            "--time-unit s, here or in `corras fit`."
        )
    return 1.0


def with_goal(portfolio: PortfolioConfig, selector: Selector) -> PortfolioConfig:
    """Take the goal from a model of scores, unless the YAML file gives one."""
    if portfolio.judge.goal is not None or selector.measure.timed:
        return portfolio
    return replace(portfolio, judge=replace(portfolio.judge, goal=selector.measure.maximize))


def usable_solvers(
    selector: Selector,
    portfolio: PortfolioConfig,
    only: Collection[str],
    exclude: Collection[str],
    warn: Callable[[str], None],
) -> list[str]:
    """Return the solvers that may run.

    One that was mostly wrong in training is left out, since its quick answers would win races.
    """
    solvers = list(compress(selector.solvers, selector.request(only, exclude).allowed))
    liars = [name for name in solvers if selector.wrong_share.get(name, 0) > MOSTLY_WRONG]
    if not portfolio.check and not only and 0 < len(liars) < len(solvers):
        warn(f"leaving out {listed(liars)}: mostly wrong in training, and there is no check.")
        solvers = [name for name in solvers if name not in liars]
    if absent := [name for name in solvers if name not in portfolio.solvers]:
        raise InputError(
            f"The YAML file has no command for the model's solvers {listed(absent)}. Add "
            "them, or leave them out with --exclude."
        )
    unread = [name for name in solvers if not portfolio.solvers[name].reader.objective]
    if unread and not selector.measure.timed:
        raise InputError(
            "`corras run` needs runtimes, or quality scores that it can read. Give "
            f"{listed(unread)} an `objective` in the YAML file, or fit on runtimes."
        )
    return solvers


def changed_solvers(selector: Selector, portfolio: PortfolioConfig, names: list[str]) -> list[str]:
    """Return those of the named solvers that are no longer the ones that were measured."""
    measured, solvers = selector.identities, portfolio.solvers
    known = (name for name in names if name in measured and solvers[name].command.program())
    return [name for name in known if identity(solvers[name]) != measured[name]]
