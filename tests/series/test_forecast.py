import numpy as np
import pytest

from warehouse.errors import OptionError


def test_the_airline_model_gives_the_known_forecast(mine, airline):
    found = mine("forecast", airline, season=12, algorithm="arima", seasonality="multiplicative", backtests=0)
    assert found["time"].tolist() == list(range(144, 156))
    assert np.log(found["forecast"][[0, 11]]) == pytest.approx([6.1102, 6.1680], abs=0.001)
    assert np.log(found["upper"] / found["forecast"])[0] == pytest.approx(1.96 * 0.0367, abs=0.001)


def test_smoothing_beats_the_seasonal_naive_forecast_on_the_airline(mine, airline):
    found = mine("forecast", airline, season=12, result="backtest")
    assert found["naive_mae"] == pytest.approx([np.abs(airline[-12:] - airline[-24:-12]).mean()])
    assert found["relative_mae"][0] < 0.6
    assert found["beats_naive"].tolist() == [True]


def test_intervals_hold_about_their_level(mine):
    truth = 50 + 0.2 * np.arange(92) + np.tile([5, -5, 2, -2], 23)
    series = truth + np.random.default_rng(0).normal(size=(8, 92))
    found = mine("forecast", *series[:, :80], season=4, horizon=12, level=0.8, backtests=0)
    future = series[:, 80:].ravel()
    assert np.abs(found["forecast"] - np.tile(truth[80:], 8)).mean() < 0.8
    assert 0.68 < np.mean((found["lower"] <= future) & (future <= found["upper"])) < 0.95


def test_the_backtest_never_sees_what_it_holds_out(mine):
    series = np.random.default_rng(0).normal(size=30).cumsum()
    held = mine("forecast", series, horizon=3, backtests=2, result="holdout")
    assert held["value"].tolist() == series[-6:].tolist()
    assert held["forecast"][:3] == pytest.approx(mine("forecast", series[:-6], horizon=3, backtests=0)["forecast"])


def test_the_naive_forecast_on_paper(mine):
    found = mine("forecast", [1, 5, 3, 7], season=2, horizon=3, algorithm="naive", floor=0)
    assert found["forecast"].tolist() == [3, 7, 3]
    assert found["upper"] - found["forecast"] == pytest.approx(1.96 * 2 * np.sqrt([1, 1, 2]), abs=0.001)
    assert found["lower"][0] == 0


@pytest.mark.parametrize("algorithm", ["ets", "arima"])
def test_short_flat_and_exact_series_all_get_a_forecast(mine, algorithm):
    series = [[4], np.full(30, 0.1), np.arange(12), np.tile([1, 2, 3, 9], 4)]
    options = {"season": 4, "horizon": 1, "algorithm": algorithm, "backtests": 0}
    assert mine("forecast", *series, **options)["forecast"] == pytest.approx([4, 0.1, 12, 1], abs=1.01)
    assert mine("forecast", *series[:2], **options, result="models")["model"].tolist() == [
        "naive",
        "seasonal naive[4]",
    ]


def test_forecasts_follow_the_calendar(cli):
    months = "select date '2023-01-01' + to_months(i::int) as t, i % 12 as v from range(24) as r (i)"
    rows = cli(
        "mine", "forecast", months, "--time", "t", "--value", "v", "--algorithm", "naive", "--format", "json"
    ).json()
    assert [(row["time"], row["forecast"]) for row in rows] == [(f"2025-{i + 1:02}-01", i) for i in range(12)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": [1, 1, 1]}, "only where algorithm is arima"),
        ({"algorithm": "arima", "season": 365}, "at most 60"),
        ({"algorithm": "arima", "season": 2, "order": [0, 1, 2]}, "less than the season"),
    ],
)
def test_bad_options(mine, options, message):
    with pytest.raises(OptionError, match=message):
        mine("forecast", np.arange(30), **options)
