"""v_k(x) = w_k · x + b_k, under the hybrid loss and the weight decay γ · Σ w²."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.models.base import LOSS_OPTIONS, Convergence, Fit, ModelKind, contrast
from corras_cli.core.models.losses import HybridLoss
from corras_cli.core.runs import Runs
from corras_cli.core.settings import Settings

LARGE_CELLS = 200_000
"""Larger products are bound by memory, which single precision halves."""


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Array
    """Columns × K."""
    intercept: Array

    def scores(self, columns: Array) -> Array:
        scores: Array = columns @ self.weights + self.intercept
        return scores


def objective(
    parameters: Array, columns: Array, loss: HybridLoss, lambda_: float, gamma: float
) -> tuple[float, Array]:
    """Return the value and gradient. The parameters are the weights, then the intercept."""
    rows = parameters.reshape(columns.shape[1] + 1, -1)
    weights = rows[:-1]
    scores = columns @ weights.astype(columns.dtype, copy=False) + rows[-1]
    value, (slope,) = loss(scores[None], np.array([lambda_]))
    pull = columns.T @ slope.astype(columns.dtype, copy=False)
    gradient = np.append(pull + 2 * gamma * weights, slope.sum(0))
    return float(value[0] + gamma * np.vdot(weights, weights)), gradient


def fit(
    columns: Array, runs: Runs, settings: Settings, lambdas: Sequence[float], threads: int
) -> list[Fit]:
    from scipy.optimize import minimize

    loss = HybridLoss.of(runs, settings, np.random.default_rng(settings.seed))
    # Under weight decay the optimum lies in the span of the rows, so with more columns than
    # instances it is exact, and far cheaper, to solve in an orthonormal basis of that span.
    basis, design = None, columns
    if columns.shape[1] > 2 * len(columns):
        squares, vectors = np.linalg.eigh(columns @ columns.T)
        kept = squares > 1e-12 * squares[-1]
        lengths = np.sqrt(squares[kept])
        basis, design = vectors[:, kept] / lengths, vectors[:, kept] * lengths
    if design.size > LARGE_CELLS:
        design = design.astype(np.float32)
    start, fits = np.zeros((design.shape[1] + 1, loss.targets.shape[1])), []
    for lambda_ in lambdas:
        found = minimize(
            objective,
            start.ravel(),
            args=(design, loss, lambda_, settings.weight_decay),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": settings.max_iterations},
        )
        rows = found.x.reshape(start.shape)
        weights = rows[:-1] if basis is None else columns.T @ (basis @ rows[:-1])
        convergence = Convergence(bool(found.success), int(found.nit), "iteration")
        fits.append(Fit(Linear(weights, rows[-1]), contrast(weights), convergence))
    return fits


KIND = ModelKind(fit, (*LOSS_OPTIONS, "gamma", "max_iterations"))
