"""The smoothing models, against statsmodels and cases worked out on paper."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from warehouse.mining.series import smoothing
from warehouse.mining.series.smoothing import Form

FORMS = [
    Form(*each) for each in itertools.product([False, True], repeat=4) if each[1] >= each[2] and each[0] >= each[3]
]


@pytest.mark.parametrize("form", FORMS)
def test_ets_agrees_with_statsmodels(form):
    noise = np.random.default_rng(0).normal(size=(3, 80))
    pattern = np.array([0.1, -0.2, 0.15, -0.05])
    series = 1 + 0.02 * (noise[0] + 0.3).cumsum() + 0.03 * noise[1] + np.tile(pattern, 20)
    series += 0.02 * noise[2].reshape(20, 4).cumsum(axis=0).ravel()
    indices = pattern + form.season_multiplies
    parameters, (mean, variance) = np.array([[0, 0, 0, 0, 1.0, 0]]), np.zeros((2, 1, 3))
    squares, converged = np.zeros(1), np.zeros(1, bool)
    smoothing.fit_ets(
        series[None], indices[None], form, np.ones(1, bool), parameters, squares, converged, mean, variance
    )
    alpha, beta, gamma, phi, level, slope = parameters[0]

    model = ETSModel(
        pd.Series(series),
        error="mul" if form.relative_errors else "add",
        trend="add" if form.has_trend else None,
        damped_trend=form.is_damped,
        seasonal="mul" if form.season_multiplies else "add",
        seasonal_periods=4,
        initialization_method="known",
        initial_level=level,
        initial_trend=slope if form.has_trend else None,
        initial_seasonal=indices,
    )
    same = model.smooth([alpha, *[alpha * beta] * form.has_trend, (1 - alpha) * gamma, *[phi] * form.is_damped])
    with warnings.catch_warnings(action="ignore"):
        best = model.fit(disp=False)
    # statsmodels updates a multiplicative season by the new level, and the textbook by the expected one.
    tolerance = 0.01 if form.season_multiplies else 1e-6
    log_likelihood = -40 * (np.log(2 * np.pi * squares[0] / 80) + 1)
    assert converged[0]
    assert log_likelihood == pytest.approx(same.llf, rel=tolerance)
    assert log_likelihood > best.llf - 0.1 - tolerance * abs(best.llf)
    assert mean[0] == pytest.approx(same.forecast(3).to_numpy(), rel=tolerance)
    if not form.relative_errors:
        assert variance[0] == pytest.approx(np.asarray(same.get_prediction(80, 82).var_pred_mean))


def test_tsb_follows_demand_that_fades(mine):
    steady, faded = np.tile([0, 0, 0, 8], 30), np.concatenate([np.tile([0, 8], 30), np.zeros(60)])
    assert mine("forecast", steady, faded, model="intermittent")["forecast"] == pytest.approx([2, 0], abs=0.1)


def test_theta_continues_a_line_at_half_its_slope(mine):
    found = mine("forecast", 10 + 2.0 * np.arange(30), model="theta", horizon=3)
    assert found["forecast"] == pytest.approx([69, 70, 71], abs=0.01)
