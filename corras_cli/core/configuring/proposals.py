"""New candidates are good configurations with a few more changes, drawn by Thompson sampling."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from corras_cli.core.configuring.prospects import Prospects
from corras_cli.core.configuring.space import Configuration, Space

GREED = 2.5
"""A value is drawn in proportion to this power of its record, so that a good one soon leads."""
PROVEN = 3
"""A parameter that a member of the team has changed is changed this much more often."""


def options(space: Space) -> list[tuple[str, int]]:
    return [(name, n) for name, own in space.parameters.items() for n in range(own.options)]


def _records(
    spaces: Mapping[str, Space], prospects: Prospects
) -> tuple[dict[object, float], dict[object, float]]:
    """Return the wins, and the expected wins, of each solver and of each option of a parameter.

    A configuration counts at most as one whole win or loss, however many runs it has had.
    A refuted one is a whole loss.
    """
    won, expected = defaultdict[object, float](float), defaultdict[object, float](float)
    rows = zip(prospects.configurations, prospects.won, prospects.expected, strict=True)
    for own, wins, usual in (*rows, *((own, 0, 2) for own in sorted(prospects.refuted))):
        parameters, scale = spaces[own.solver].parameters, max(1, (wins + usual) / 2)
        keys = [(own.solver, name, parameters[name].option(value)) for name, value in own.changes]
        for key in (own.solver, *keys):
            won[key] += wins / scale
            expected[key] += usual / scale
    return won, expected


def proposals(
    spaces: Mapping[str, Space],
    team: Sequence[Configuration],
    parents: Sequence[Configuration],
    prospects: Prospects,
    rng: np.random.Generator,
) -> Iterator[Configuration]:
    """Yield configurations without end. Some aren't new, and a forbidden one has no changes."""
    won, expected = _records(spaces, prospects)
    proven = {(own.solver, name) for own in team for name, _ in own.changes}

    def luck(keys: Sequence[object]) -> np.ndarray:
        return rng.gamma([1 + won[key] for key in keys]) / [1 + expected[key] for key in keys]

    solvers = [
        solver
        for solver, space in spaces.items()
        if any(p.options > 1 for p in space.parameters.values())
    ]
    while solvers:
        solver = solvers[luck(solvers).argmax()]
        space, family = spaces[solver], [own for own in parents if own.solver == solver]
        changes = dict(family[rng.integers(len(family))].changes)
        now = space.values(changes)
        others = [
            (name, option)
            for name, option in options(space)
            if (own := space.parameters[name]).choices[option : option + 1]
            != (now.get(name, own.default),)
        ]
        weights = luck([(solver, *other) for other in others]) ** GREED
        weights *= [PROVEN if (solver, name) in proven else 1 for name, _ in others]
        # In a large space most changes do nothing, so more are made at a time.
        count = 1 + rng.poisson(math.sqrt(len(space.parameters)) / 2)
        for place in np.argsort(rng.exponential(size=len(others)) / weights)[:count][::-1]:
            name, option = others[place]
            changes = space.activating(name, changes)
            changes[name] = space.parameters[name].value(option, rng.random())
        changes = space.effective(changes)
        yield Configuration.of(solver, changes if space.allows(changes) else {})
