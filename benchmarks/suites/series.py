"""Time series, from a table in a DuckDB file to a table. Peers read and write through the same engine."""

from functools import partial

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.data import WORK
from benchmarks.runner import Case
from warehouse import Warehouse

FOLDER = WORK / "series"
LENGTH, TOP = 256, 10
QUERY = np.random.default_rng(1).normal(size=LENGTH).cumsum()
MANY = {"time": "t", "value": "v", "series": "s"}


def prepare():
    if (FOLDER / "warehouse.duckdb").exists():
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    with duckdb.connect(FOLDER / "partial.duckdb") as db:
        walk = pa.table({"t": np.arange(10**7), "v": random.normal(size=10**7).cumsum()})
        db.from_arrow(walk).create("walk")
        for name, count, length in (("daily", 2000, 728), ("monthly", 20, 120)):
            series, time = np.divmod(np.arange(count * length), length)
            season = 7 if name == "daily" else 12
            values = 100 + 0.1 * time + 5 * np.sin(2 * np.pi * time / season) + random.normal(size=len(time))
            db.from_arrow(pa.table({"s": series, "t": time, "v": values})).create(name)
    (FOLDER / "partial.duckdb").rename(FOLDER / "warehouse.duckdb")


def ours(method, table, answer, clock, **options):
    warehouse = Warehouse(FOLDER)
    warehouse.session()
    with clock:
        rows = warehouse.mine(method, table, **options)
    return rows.aggregate(answer).fetchall()[0][0]


def peer(work, table, answer, clock):
    """`work` turns a matrix, with a row per series, into columns. The rows are stored in order: no sort."""
    with duckdb.connect(FOLDER / "warehouse.duckdb", read_only=True) as db:
        with clock:
            columns = db.sql(f"select {'v' if table == 'walk' else 's, v'} from {table}").fetchnumpy()
            count = columns["s"][-1] + 1 if "s" in columns else 1
            db.register("found", pa.table(work(columns["v"].reshape(count, -1))))
            db.execute("create temp table result as from found")
        return db.table("result").aggregate(answer).fetchall()[0][0]


def mass(matrix):
    import stumpy

    never_flat = np.zeros(matrix.shape[1] - LENGTH + 1, bool)  # spares stumpy a slow check
    profile, starts = stumpy.mass(QUERY, matrix[0], T_subseq_isconstant=never_flat), []
    for _ in range(TOP):
        starts.append(profile.argmin())
        profile[max(starts[-1] - LENGTH + 1, 0) : starts[-1] + LENGTH] = np.inf
    return {"start_time": starts}


def long_form(name, rows):
    series, time = np.divmod(np.arange(np.size(rows)), len(rows[0]))
    return {"s": series, "time": time, name: np.ravel(rows)}


def stl(matrix):
    """Robust STL with our windows and jumps, and the iterations that R uses."""
    from statsmodels.tsa.seasonal import STL

    from warehouse.mining.series.splitting import stl_settings

    return parts(matrix, [STL(row, robust=True, **stl_settings(7, 0)).fit(1, 15) for row in matrix])


def plain_stl(matrix):
    from statsmodels.tsa.seasonal import STL

    from warehouse.mining.series.splitting import stl_settings

    return parts(matrix, [STL(row, **stl_settings(7, 0)).fit(inner_iter=2) for row in matrix])


def parts(matrix, fits):
    columns = {name: np.concatenate([getattr(fit, name) for fit in fits]) for name in ("trend", "seasonal", "resid")}
    return {**long_form("value", matrix), **columns}


def periodogram(matrix):
    from scipy import signal

    frequency, power = signal.periodogram(matrix, detrend="linear", scaling="spectrum")
    return {"s": np.arange(len(matrix)), "period": 1 / frequency[power.argmax(axis=1)]}


def arima(matrix):
    from statsmodels.tsa.arima.model import ARIMA

    fits = [ARIMA(row, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit(cov_type="none") for row in matrix]
    ahead = [fit.get_forecast(12) for fit in fits]
    lower, upper = np.vstack([each.conf_int() for each in ahead]).T
    return {**long_form("forecast", [each.predicted_mean for each in ahead]), "lower": lower, "upper": upper}


def ets(matrix):
    """The same six candidates."""
    import pandas as pd
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    trends = [{}, {"trend": "add"}, {"trend": "add", "damped_trend": True}]
    forms = [trend | season for trend in trends for season in ({}, {"seasonal": "add", "seasonal_periods": 12})]
    ahead = []
    for row in matrix:
        fits = [ETSModel(pd.Series(row), initialization_method="heuristic", **form).fit(disp=False) for form in forms]
        ahead.append(min(fits, key=lambda fit: fit.aicc).get_prediction(len(row), len(row) + 11))
    lower, upper = np.vstack([each.pred_int() for each in ahead]).T
    return {**long_form("forecast", [each.predicted_mean for each in ahead]), "lower": lower, "upper": upper}


def case(name, method, table, answer, peers, target, **options):
    return Case(
        name,
        partial(ours, method, table, answer, **options),
        {label: partial(peer, work, table, answer) for label, work in peers.items()},
        target,
        agree=np.array_equal if method == "similar" else partial(np.allclose, rtol=0.01),
        prepare=prepare,
    )


SEARCH = {"time": "t", "value": "v", "query": QUERY.tolist(), "top": TOP}
FORECAST = {**MANY, "season": 12, "backtests": 0}
STARTS, SWING, AHEAD = "list(start_time order by start_time)", "stddev(seasonal)", "avg(forecast)"

CASES = [
    case("Subsequence search, 10M points", "similar", "walk", STARTS, {"stumpy MASS": mass}, "2×", **SEARCH),
    case("Subsequence search by DTW, 10M points", "similar", "walk", STARTS, {}, "", **SEARCH, metric="dtw"),
    case(
        "Robust STL, 2,000 series of 728",
        "decompose",
        "daily",
        SWING,
        {"statsmodels": stl},
        "0.87×",
        **MANY,
        seasons=7,
    ),
    case(
        "Plain STL, 2,000 series of 728",
        "decompose",
        "daily",
        SWING,
        {"statsmodels": plain_stl},
        "0.87×",
        **MANY,
        seasons=7,
        robust=False,
    ),
    case(
        "Periods, 2,000 series of 728",
        "periods",
        "daily",
        "avg(period)",
        {"scipy, untested peaks": periodogram},
        "",
        **MANY,
        top=1,
    ),
    case(
        "Seasonal ARIMA, 20 series of 120",
        "forecast",
        "monthly",
        AHEAD,
        {"statsmodels": arima},
        "0.87×",
        **FORECAST,
        algorithm="arima",
    ),
    case(
        "Exponential smoothing, 20 series of 120",
        "forecast",
        "monthly",
        AHEAD,
        {"statsmodels": ets},
        "0.87×",
        **FORECAST,
    ),
]
