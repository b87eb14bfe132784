"""One hidden layer of sigmoid units. The networks for several λ train as one stacked array."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corras_cli.core.arrays import Array, Generator, batches
from corras_cli.core.models.base import LOSS_OPTIONS, Convergence, Fit, ModelKind, contrast
from corras_cli.core.models.losses import HybridLoss
from corras_cli.core.runs import Runs
from corras_cli.core.settings import Settings

MEAN_RATE, SQUARE_RATE, EPSILON = 0.1, 0.001, 1e-8
"""Adam's usual constants: 1 − β₁, 1 − β₂ and ε."""


@dataclass(frozen=True, eq=False)
class Network:
    """Each matrix has its bias as the last row. A stack of networks has a leading axis."""

    hidden: Array
    output: Array

    @classmethod
    def view(cls, parameters: Array, inputs: int, units: int) -> "Network":
        stack, split = parameters.shape[:-1], (inputs + 1) * units
        return cls(
            parameters[..., :split].reshape(*stack, inputs + 1, units),
            parameters[..., split:].reshape(*stack, units + 1, -1),
        )

    def forward(self, padded: Array) -> tuple[Array, Array]:
        """Return the hidden units and the scores, for columns that end in a column of ones."""
        # The sigmoid as a tanh, which can't overflow.
        units = (0.5 * padded) @ self.hidden
        np.tanh(units, out=units)
        units *= 0.5
        units += 0.5
        return units, units @ self.output[..., :-1, :] + self.output[..., -1:, :]

    def scores(self, columns: Array) -> Array:
        return self.forward(_padded(columns))[1]


def _padded(columns: Array) -> Array:
    return np.column_stack([columns, np.ones(len(columns))])


def gradient(network: Network, padded: Array, loss: HybridLoss, lambdas: Array) -> Array:
    """Backpropagate through a stack of networks, and return L × parameters."""
    units, scores = network.forward(padded)
    slope = loss(scores, lambdas)[1].astype(padded.dtype)
    inner = slope @ network.output[:, :-1].mT
    inner *= units
    inner *= 1 - units
    parts = padded.T @ inner, units.mT @ slope, slope.sum(1)
    return np.concatenate([part.reshape(len(lambdas), -1) for part in parts], axis=1)


def _glorot(inputs: int, outputs: int, rng: Generator) -> Array:
    limit = np.sqrt(6 / (inputs + outputs))
    return np.append(rng.uniform(-limit, limit, inputs * outputs), np.zeros(outputs))


def _adam_move(slope: Array, mean: Array, square: Array, step: int, rate: float) -> Array:
    """Update the moments in place, and turn `slope` into the move, so nothing is allocated.

    They are running sums in place of averages, which saves two passes; the rate makes up for it.
    """
    mean *= 1 - MEAN_RATE
    mean += slope
    square *= 1 - SQUARE_RATE
    square += np.square(slope, out=slope)
    scale = (SQUARE_RATE / (1 - (1 - SQUARE_RATE) ** step)) ** 0.5
    np.sqrt(square, out=slope)
    slope += EPSILON / scale
    np.divide(mean, slope, out=slope)
    slope *= rate * MEAN_RATE / (1 - (1 - MEAN_RATE) ** step) / scale
    return slope


def fit(
    columns: Array, runs: Runs, settings: Settings, lambdas: Sequence[float], threads: int
) -> list[Fit]:
    """Train with Adam, on the same batches for every λ. Each network stops early on its own."""
    rng = np.random.default_rng(settings.seed)
    loss, shares = HybridLoss.of(runs, settings, rng), np.array(lambdas)
    (count, inputs), units = columns.shape, settings.hidden
    held, kept = np.split(rng.permutation(count), [int(settings.validation_fraction * count)])
    # With nothing held out, the training loss says when to stop.
    held = held if held.size else kept
    padded = _padded(columns).astype(np.float32)
    held_columns, held_loss = padded[held], loss.take(held)

    start = np.append(_glorot(inputs, units, rng), _glorot(units, loss.targets.shape[1], rng))
    best = np.tile(start.astype(np.float32), (len(shares), 1))
    best_loss, best_epoch = np.full(len(best), np.inf), np.zeros(len(best), int)
    # The stack holds the parameters and moments of the networks that are still `active`.
    current, mean, square = best.copy(), np.zeros_like(best), np.zeros_like(best)
    active, step = np.arange(len(best)), 0
    for epoch in range(1, settings.max_epochs + 1):
        stack, order = Network.view(current, inputs, units), rng.permutation(kept)
        for batch in batches(len(order), settings.batch_size):
            step += 1
            slope = gradient(stack, padded[order[batch]], loss.take(order[batch]), shares[active])
            current -= _adam_move(slope, mean, square, step, settings.learning_rate)
        if epoch % settings.check_every and epoch < settings.max_epochs:
            continue
        checked = held_loss(stack.forward(held_columns)[1], shares[active])[0]
        better = checked < best_loss[active]
        improved = active[better]
        best[improved], best_loss[improved] = current[better], checked[better]
        best_epoch[improved] = epoch
        going = epoch - best_epoch[active] < settings.patience * settings.check_every
        active, current, mean, square = active[going], current[going], mean[going], square[going]
        if not active.size:
            break
    fits = []
    for place, epochs in enumerate(best_epoch.tolist()):
        network = Network.view(best[place], inputs, units)
        importance = contrast(network.hidden[:-1] @ network.output[:-1])
        fits.append(Fit(network, importance, Convergence(place not in active, epochs, "epoch")))
    return fits


_SCHEDULE = ("validation_fraction", "check_every", "patience", "max_epochs")
KIND = ModelKind(fit, (*LOSS_OPTIONS, "hidden", "learning_rate", "batch_size", *_SCHEDULE))
