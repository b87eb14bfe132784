import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression

from corras_cli import Settings
from corras_cli.core.measure import Measure
from corras_cli.core.models import linear, neural, quadratic
from corras_cli.core.models.losses import RANKING_LOSSES, HybridLoss
from corras_cli.core.models.preferences import sample_preferences
from corras_cli.core.runs import Runs

INF, NAN = math.inf, math.nan


def runs_of(times, cutoff=1.0):
    return Runs(np.array(times, float)[..., None], Measure(cutoff))


def loss_of(runs, **settings):
    return HybridLoss.of(runs, Settings("linear", pairs=0, **settings), np.random.default_rng(0))


def random_runs(rng, count=12, solvers=4):
    times = rng.random((count, solvers))
    return runs_of(np.select([times > 0.8, times < 0.1], [INF, NAN], times))


def assert_gradient(value, gradient, point):
    step = 1e-5
    central = (approx_fprime(point, value, step) + approx_fprime(point, value, -step)) / 2
    np.testing.assert_allclose(gradient, central, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("loss", RANKING_LOSSES)
@pytest.mark.parametrize("lambda_", [0, 0.3, 1])
@pytest.mark.parametrize("scale", [0.01, 1, 10])
@pytest.mark.parametrize("censored", [False, True])
def test_gradients_agree_with_finite_differences(loss, lambda_, scale, censored):
    rng = np.random.default_rng(1)
    hybrid = loss_of(random_runs(rng), loss=loss, censored=censored)
    columns, shares = rng.normal(size=(12, 3)), np.array([lambda_])

    def objective(point):
        return linear.objective(point, columns, hybrid, lambda_, 0.01)

    point = scale * rng.normal(size=16)
    assert_gradient(lambda x: objective(x)[0], objective(point)[1], point)

    def network(point):
        return neural.Network.view(point[None], 3, 5)

    point = scale * rng.normal(size=4 * 5 + 6 * 4)
    slope = neural.gradient(network(point), np.column_stack([columns, [1] * 12]), hybrid, shares)
    assert_gradient(lambda x: hybrid(network(x).scores(columns), shares)[0][0], slope[0], point)


def test_hand_worked_values():
    # One preference, as the first solver beats the failed one; the third was not run.
    runs, scores = runs_of([[20, INF, NAN]], 100), np.array([[[0.5, 0.7, 9.0]]] * 2)
    ends = np.array([0.0, 1.0])
    assert loss_of(runs)(scores, ends)[0] == pytest.approx([0.09, math.log1p(math.exp(-0.2))])
    assert loss_of(runs, loss="hinge")(scores, ends)[0][1] == pytest.approx(0.64)


def test_a_censored_timeout_is_free_to_overshoot():
    runs, scores = runs_of([[0.5, INF]]), np.array([[[0.5, 3.0]], [[0.5, 0.0]]])
    assert loss_of(runs, censored=True)(scores, np.zeros(2))[0].tolist() == [0, 0.5]
    assert loss_of(runs)(scores, np.zeros(2))[0].tolist() == [2, 0.5]


@pytest.mark.parametrize("loss", RANKING_LOSSES.values())
def test_extreme_differences_stay_finite(loss):
    value, slope = loss(np.array([-1e6, 1e6]), 1.0)
    assert value[0] == slope[0] == 0
    assert np.isfinite([value, slope]).all()


@given(
    arrays(float, (5, 6), elements=st.sampled_from([1, 2, 3, 4, 10, NAN])),
    st.sampled_from([0, 1, 5]),
)
def test_preferences_are_distinct_true_and_as_many_as_allowed(costs, most):
    drawn = sample_preferences(costs, most, np.random.default_rng(0))
    for row, winner, loser, weight in zip(costs, *drawn, strict=True):
        true = {(i, j) for i, j in itertools.permutations(range(6), 2) if row[i] < row[j]}
        pairs = list(zip(winner[weight > 0], loser[weight > 0], strict=True))
        assert set(pairs) <= true
        assert len(set(pairs)) == len(pairs) == min(most or len(true), len(true))
        assert weight.sum() == pytest.approx(1 if true else 0)


def test_every_preference_is_equally_likely():
    costs = np.tile([1.0, 2, 3, 4], (6000, 1))
    winner, loser, _ = sample_preferences(costs, 4, np.random.default_rng(0))
    counts = np.unique(winner * 4 + loser, return_counts=True)[1]
    np.testing.assert_allclose(counts, [4000] * 6, rtol=0.04)


@pytest.mark.parametrize("width", [4, 90])
def test_pure_regression_is_ridge(width):
    rng = np.random.default_rng(2)
    columns, times = rng.normal(size=(30, width)), rng.random((30, 3))
    columns -= columns.mean(0)
    (fit,) = linear.fit(columns, runs_of(times), Settings("linear", gamma=0.1), [0], 1)
    ridge = np.linalg.solve(
        columns.T @ columns + 0.1 * times.size * np.eye(width), columns.T @ times
    )
    np.testing.assert_allclose(fit.model.weights, ridge, atol=1e-4)
    np.testing.assert_allclose(fit.model.intercept, times.mean(0), atol=1e-4)


def test_plackett_luce_on_two_solvers_is_logistic_regression():
    rng = np.random.default_rng(3)
    columns = rng.normal(size=(200, 3))
    first_wins = columns @ [1, -2, 0] + rng.normal(size=200) > 0
    runs = runs_of(np.where(first_wins[:, None], [0.1, 0.2], [0.2, 0.1]))
    (fit,) = linear.fit(columns, runs, Settings("linear", gamma=0.01), [1], 1)
    logistic = LogisticRegression(C=1 / (200 * 0.01), tol=1e-8).fit(columns, first_wins)
    np.testing.assert_allclose(np.diff(fit.model.weights).ravel(), logistic.coef_[0], atol=2e-3)


def test_the_quadratic_model_learns_a_product():
    columns = np.random.default_rng(4).uniform(-1, 1, (100, 2))
    times = 0.5 + 0.4 * columns.prod(1, keepdims=True) * [1, -1]
    (fit,) = quadratic.fit(columns, runs_of(times), Settings("quadratic"), [0], 1)
    np.testing.assert_allclose(fit.model.scores(columns), times, atol=0.01)


def test_stacked_networks_equal_those_trained_alone():
    rng = np.random.default_rng(5)
    columns, runs = rng.normal(size=(60, 4)), random_runs(rng, 60)
    settings = Settings("neural", learning_rate=0.02, patience=2, check_every=2)
    stacked = neural.fit(columns, runs, settings, [0, 0.5, 1], 1)
    assert len({fit.convergence.steps for fit in stacked}) > 1
    for lambda_, fit in zip([0, 0.5, 1], stacked, strict=True):
        (alone,) = neural.fit(columns, runs, settings, [lambda_], 1)
        assert fit.convergence == alone.convergence
        assert fit.convergence.converged
        np.testing.assert_allclose(
            fit.model.scores(columns), alone.model.scores(columns), atol=1e-5
        )
