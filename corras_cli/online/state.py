"""Choosing a solver for instances that arrive one at a time, with the state in a shared file."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np
from filelock import FileLock

from corras_cli.core.arrays import Array
from corras_cli.core.measure import Measure
from corras_cli.core.runs import Runs
from corras_cli.core.theory.regret import Exp3, Hedge, draw, unit_costs
from corras_cli.errors import InputError, listed, quoted
from corras_cli.io.files.atomic import check_output, write_file, writing
from corras_cli.io.files.versioned import check_format, read_json, stamped, to_json

KIND, VERSION = "online state", 1


class Feedback(StrEnum):
    full = "full"
    bandit = "bandit"


@dataclass(frozen=True)
class Draw:
    solver: str
    ticket: str
    probability: float


@dataclass
class State:
    solvers: list[str]
    cutoff: float
    feedback: str
    seed: int
    totals: list[float]
    """Each solver's summed costs, in which a failure is 1. With bandit feedback, estimates."""
    gap: float = 0.0
    """This sets the rate of learning with full feedback; see `Hedge`."""
    issued: int = 0
    updates: int = 0
    paid: float = 0.0
    """The summed costs of the chosen solvers."""
    open_tickets: list[str] = field(default_factory=list)

    def is_sound(self) -> bool:
        numbers = [self.cutoff, self.gap, self.paid, *self.totals]
        return (
            len(set(self.solvers)) == len(self.solvers) == len(self.totals) > 1
            and all(isinstance(text, str) and text for text in self.solvers + self.open_tickets)
            and all(0 <= number < math.inf for number in numbers)
            and all(type(count) is int and count >= 0 for count in (self.issued, self.updates))
            and self.cutoff > 0
            and self.feedback in list(Feedback)
        )

    def probabilities(self) -> list[float]:
        totals = np.array(self.totals, float)
        learner = Hedge(totals, self.gap) if self.feedback == "full" else Exp3(totals, self.updates)
        return list(map(float, learner.probabilities()))

    def costs(self, times: Sequence[float]) -> Array:
        """Turn one instance's times into costs. A time at the cutoff or past it is a failure."""
        values = np.where(np.less(times, self.cutoff), times, np.inf)
        return unit_costs(Runs(values[None, :, None], Measure(self.cutoff))).ravel()

    @property
    def par10(self) -> float | None:
        """Return the PAR10 of the solvers that were chosen so far."""
        _, failure = Measure(self.cutoff).bounds(np.empty(0))
        return self.paid / self.updates * failure if self.updates else None

    def learn(self, chosen: int, probability: float, times: Sequence[float]) -> None:
        """Learn from every solver's time or, with bandit feedback, from the chosen one's alone."""
        totals, costs = np.array(self.totals, float), self.costs(times)
        if self.feedback == "full":
            learner, cost = Hedge(totals, self.gap).update(costs), costs[chosen]
            totals, self.gap = learner.totals, learner.gap
        else:
            (cost,) = costs
            seen = map(np.array, (chosen, cost, probability))
            totals = Exp3(totals, self.updates).update(*seen).totals
        self.totals, self.paid = totals.tolist(), self.paid + float(cost)
        self.updates += 1


def read_state(path: Path) -> State:
    document = read_json(path, KIND)
    check_format(document, KIND, VERSION, path)
    try:
        state = State(**document["state"])
        if state.is_sound():
            return state
    except (KeyError, TypeError):
        pass
    raise InputError(f"{path} is damaged. Restore it, or start anew with `corras online init`.")


def _write(path: Path, state: State) -> None:
    write_file(path, to_json(stamped(KIND, VERSION, {"state": asdict(state)}), indent=1) + "\n")


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    """Lock the state. The system frees the lock if its holder dies."""
    check_output(path)
    with writing(path), FileLock(f"{path.resolve()}.lock"):
        yield


@contextmanager
def _editing(path: Path) -> Iterator[State]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Make it with `corras online init {path}`.")
    with _lock(path):
        state = read_state(path)
        yield state
        _write(path, state)


def init(
    path: Path, solvers: Sequence[str], cutoff: float, feedback: str = "full", seed: int = 0
) -> None:
    state = State(list(solvers), cutoff, feedback, seed, [0.0] * len(solvers))
    if not state.is_sound():
        raise InputError("Give two or more different --solvers, and a --cutoff above 0.")
    with _lock(path):
        if path.exists():
            raise InputError(f"{path} exists. Choose another name, or delete it to start anew.")
        _write(path, state)


def choose(path: Path) -> Draw:
    with _editing(path) as state:
        state.issued += 1
        probabilities = state.probabilities()
        uniform = random.Random(f"{state.seed}/{state.issued}").random()
        place = int(draw(np.array(probabilities), np.array(uniform)))
        # Other updates may change the probabilities before this one's arrives.
        ticket = f"{state.issued}:{place}:{probabilities[place]!r}"
        state.open_tickets.append(ticket)
    return Draw(state.solvers[place], ticket, probabilities[place])


def update(path: Path, ticket: str, times: Mapping[str, float]) -> State:
    """`times` holds inf for a failure. Bandit feedback takes the chosen solver's alone."""
    with _editing(path) as state:
        if ticket not in state.open_tickets:
            raise InputError(
                f"The ticket {quoted(ticket)} was already used, or is not from {path}. Get one "
                "with `corras online choose` for each instance."
            )
        state.open_tickets.remove(ticket)
        _, number, probability = ticket.split(":")
        chosen = state.solvers[int(number)]
        needed = state.solvers if state.feedback == "full" else [chosen]
        if set(times) != set(needed) or not all(time >= 0 for time in times.values()):
            raise InputError(
                f"With {state.feedback} feedback, give a time of 0 or more for exactly "
                f"{listed(needed, 30)}; it got {listed(times, 30)}."
            )
        state.learn(int(number), float(probability), [times[name] for name in needed])
    return state
