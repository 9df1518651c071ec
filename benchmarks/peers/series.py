"""Time series. The rows are stored in order, so no peer sorts them."""

import subprocess
import sys
import warnings

import numpy as np
import pyarrow as pa

from benchmarks.data import WORK

ENVIRONMENT = WORK / "statsforecast-environment"  # apart, as it holds pandas below 3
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


def install_statsforecast():
    if not ENVIRONMENT.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([ENVIRONMENT / "bin/pip", "install", "--quiet", "statsforecast"], check=True)


def import_statsforecast():
    """From its own environment, so this process must not have imported pandas yet."""
    if "statsforecast" not in sys.modules:
        sys.path.insert(0, str(next(ENVIRONMENT.glob("lib/*/site-packages"))))
    import statsforecast.models

    warnings.simplefilter("ignore")
    return statsforecast


def _statsforecast(db, *names):
    """The models, set to run on every core where there are many series, and the rows as it wants them."""
    library = import_statsforecast()
    rows = db.sql("select s as unique_id, t as ds, v as y from lab.input").df()
    models = [getattr(library.models, name)(season_length=12) for name in names]
    return library.StatsForecast(models, freq=1, n_jobs=-1 if rows.unique_id.iloc[-1] > 20 else 1), rows


def one_model(name, db):
    models, rows = _statsforecast(db, name)
    return pa.table({"forecast": models.forecast(df=rows, h=12, level=[95])[name]})


def best_by_backtest(db):
    """As `model: auto` does: three folds to choose by, one to report, and the forecast."""
    names = ["AutoETS", "Theta", "SeasonalNaive"]
    models, rows = _statsforecast(db, *names)
    folds = models.cross_validation(df=rows, h=12, n_windows=4, step_size=12)
    errors = folds[names].sub(folds.y, axis=0).pow(2).groupby(folds.unique_id).mean().to_numpy()
    ahead = models.forecast(df=rows, h=12, level=[95])[names].to_numpy()
    return pa.table({"forecast": ahead[np.arange(len(ahead)), errors.argmin(axis=1).repeat(12)]})
