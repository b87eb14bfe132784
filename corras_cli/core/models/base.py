"""What the rest of the core expects of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.models.neighbours import Neighbours
from corras_cli.core.runs import Runs
from corras_cli.core.settings import Settings


@runtime_checkable
class Scorer(Protocol):
    """A model that gives each solver a score, as the paper's do."""

    def scores(self, columns: Array) -> Array: ...


class Weigher(Protocol):
    """A model that says which training instances are like a new one."""

    def neighbours(self, columns: Array) -> Neighbours: ...


@dataclass(frozen=True)
class Convergence:
    converged: bool
    steps: int
    unit: str


@dataclass(frozen=True, eq=False)
class Fit:
    model: Scorer | Weigher
    importance: Array
    """Each column's importance, which is zero only if the model never reads the column."""
    convergence: Convergence | None = None


@dataclass(frozen=True)
class ModelKind:
    fit: Callable[[Array, Runs, Settings, Sequence[float], int], list[Fit]]
    """(columns, runs, settings, λ values, threads) → a fit per λ."""
    options: tuple[str, ...]
    """The settings that it reads, beyond those that every model does."""
    standardised: bool = True

    @property
    def has_loss(self) -> bool:
        return "loss" in self.options


LOSS_OPTIONS = ("loss", "epsilon", "pairs", "censored")


def contrast(weights: Array) -> Array:
    """Measure how far each row of a columns × K matrix moves the solvers' scores apart."""
    moved: Array = weights.var(1) + np.finfo(np.float32).tiny
    return moved
