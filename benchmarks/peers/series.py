"""Time series. The rows are stored in order, so no peer sorts them."""

import warnings

import numpy as np
import pyarrow as pa

TOP = 10
QUERY = np.random.default_rng(1).normal(size=256).cumsum()


def _matrix(db):
    """A row per series."""
    columns = db.sql("select s, v from lab.input").fetchnumpy()
    return columns["v"].reshape(columns["s"][-1] + 1, -1)


def _long_form(name, rows, **others):
    series, time = np.divmod(np.arange(np.size(rows)), len(rows[0]))
    return pa.table({"s": series, "time": time, name: np.ravel(rows), **others})


def mass(db):
    import stumpy

    values = db.sql("select v from lab.input").fetchnumpy()["v"]
    never_flat = np.zeros(len(values) - len(QUERY) + 1, bool)  # spares stumpy a slow check
    profile, starts = stumpy.mass(QUERY, values, T_subseq_isconstant=never_flat), []
    for _ in range(TOP):
        starts.append(profile.argmin())
        profile[max(starts[-1] - len(QUERY) + 1, 0) : starts[-1] + len(QUERY)] = np.inf
    return pa.table({"start_time": starts})


def stl(settings, db):
    from statsmodels.tsa.seasonal import STL

    matrix = _matrix(db)
    fits = [STL(row, **settings).fit(inner_iter=2) for row in matrix]
    parts = {name: np.concatenate([getattr(fit, name) for fit in fits]) for name in ("trend", "seasonal", "resid")}
    return _long_form("value", matrix, **parts)


def periodogram(db):
    from scipy import signal

    frequency, power = signal.periodogram(_matrix(db), detrend="linear", scaling="spectrum")
    return pa.table({"s": np.arange(len(power)), "period": 1 / frequency[power.argmax(axis=1)]})


def arima(db):
    from statsmodels.tsa.arima.model import ARIMA

    warnings.simplefilter("ignore")
    fits = [ARIMA(row, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit(cov_type="none") for row in _matrix(db)]
    ahead = [fit.get_forecast(12) for fit in fits]
    lower, upper = np.vstack([each.conf_int() for each in ahead]).T
    return _long_form("forecast", [each.predicted_mean for each in ahead], lower=lower, upper=upper)


def ets(db):
    """The same six candidates as ours."""
    import pandas as pd
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    trends = [{}, {"trend": "add"}, {"trend": "add", "damped_trend": True}]
    forms = [trend | season for trend in trends for season in ({}, {"seasonal": "add", "seasonal_periods": 12})]
    ahead = []
    for row in _matrix(db):
        fits = [ETSModel(pd.Series(row), initialization_method="heuristic", **form).fit(disp=False) for form in forms]
        ahead.append(min(fits, key=lambda fit: fit.aicc).get_prediction(len(row), len(row) + 11))
    lower, upper = np.vstack([each.pred_int() for each in ahead]).T
    return _long_form("forecast", [each.predicted_mean for each in ahead], lower=lower, upper=upper)
