import numpy as np
import pandas as pd
import pytest

from warehouse.errors import OptionError

MODELS = ["auto", "combination", "ets", "theta", "intermittent", "naive"]


def wave(length, season):
    return np.sin(2 * np.pi * np.arange(length) / season)


def notes(cli, rows, *options):
    return " ".join(cli("mine", "forecast", rows, "--time", "t", "--value", "v", *options).err.split())


def test_the_airline_model_gives_the_known_forecast(mine, airline):
    found = mine("forecast", airline, season=12, model="arima", seasonality="multiplicative", backtests=0)
    assert found["time"].tolist() == list(range(144, 156))
    assert np.log(found["forecast"][[0, 11]]) == pytest.approx([6.1102, 6.1680], abs=0.001)
    assert np.log(found["upper"] / found["forecast"])[0] == pytest.approx(1.96 * 0.0367, abs=0.001)


def test_the_default_beats_the_seasonal_naive_forecast_on_the_airline(mine, airline):
    found = mine("forecast", airline, season=12, result="backtest")
    assert found["naive_mae"] == pytest.approx([np.abs(airline[-12:] - airline[-24:-12]).mean()])
    assert found["relative_mae"][0] < 0.6
    assert found["beats_naive"].tolist() == [True]


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize("model", ["auto", "ets", "theta"])
@pytest.mark.parametrize("process", ["noise", "walk", "season", "growth"])
def test_intervals_hold_about_their_level(mine, process, model, level):
    noise = np.random.default_rng(0).normal(size=(200, 84))
    series = {
        "noise": 50 + noise,
        "walk": 100 + noise.cumsum(axis=1),
        "season": 50 + 5 * wave(84, 12) + noise + 0.3 * noise[::-1].cumsum(axis=1),
        "growth": 100 * (1 + 0.3 * wave(84, 12)) * np.exp(0.03 * noise + 0.01 * noise[::-1].cumsum(axis=1)),
    }[process]
    found = mine("forecast", *series, season=12, level=level, model=model, result="backtest")
    assert found["coverage"].mean() == pytest.approx(level, abs=0.07 if level == 0.8 else 0.035)


@pytest.mark.parametrize("chance", [0.03, 0.1, 0.5])
def test_intermittent_demand_gets_its_rate_and_a_bound_that_holds(mine, chance):
    random = np.random.default_rng(0)
    series = (random.random((100, 228)) < chance) * (1 + random.poisson(2, (100, 228)))
    held = mine("forecast", *series, season=7, horizon=28, result="holdout")
    assert held["forecast"].mean() == pytest.approx(3 * chance, rel=0.15)
    assert np.mean((held["lower"] <= held["value"]) & (held["value"] <= held["upper"])) > 0.95
    models = mine("forecast", *series, season=7, horizon=28, result="models")["model"]
    assert np.mean([name.startswith("TSB") for name in models]) > 0.8


@pytest.mark.parametrize("model", ["auto", "ets"])
def test_the_backtest_is_what_the_method_would_have_said_on_the_day(mine, model):
    random = np.random.default_rng(0)
    series = 50 + random.normal(size=(60, 40)).cumsum(axis=1) + random.normal(size=(60, 1)) * np.arange(40)
    options = {"season": 4, "horizon": 4, "model": model}
    held = mine("forecast", *series, backtests=2, result="holdout", **options)
    assert held["value"].tolist() == series[:, -8:].ravel().tolist()
    for fold, end in enumerate([-8, -4]):
        then = mine("forecast", *series[:, :end], backtests=0, **options)
        for column in ("forecast", "lower", "upper"):
            assert held[column].reshape(60, 2, 4)[:, fold].ravel() == pytest.approx(then[column])


def test_the_backtest_replaces_the_default_where_another_model_is_clearly_better(mine):
    random = np.random.default_rng(0)
    lines = 20 + 2.0 * np.arange(60) + random.normal(size=(20, 60))  # Theta follows only half of a trend
    found = mine("forecast", *lines, horizon=10, result="models")["model"]
    assert np.mean([name.startswith("ETS(") for name in found]) >= 0.9
    assert np.median(mine("forecast", *lines, horizon=10)["forecast"][9::10]) == pytest.approx(158, abs=0.5)

    changed = np.concatenate([np.tile([9, 1, 1, 1], 20), np.tile([1, 1, 9, 5], 5)])
    assert mine("forecast", changed, season=4)["forecast"] == pytest.approx([1, 1, 9, 5], abs=0.05)

    noise = mine("forecast", *50 + random.normal(size=(200, 60)), horizon=10, result="models")["model"]
    assert np.mean(noise == "ETS + Theta") > 0.95


def test_a_series_does_not_depend_on_the_others(mine):
    random = np.random.default_rng(0)
    series = [10 + wave(40, 4) + random.normal(size=40), random.poisson(0.5, 40), random.normal(size=40), [1, 2, 3]]
    alone = np.concatenate([mine("forecast", each, season=4)["upper"] for each in series])
    assert mine("forecast", *series, season=4)["upper"] == pytest.approx(alone)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e12, 0), (1, 1e9)])
def test_units_do_not_matter(mine, scale, offset):
    series = 50 + 5 * wave(60, 12) + np.random.default_rng(0).normal(size=60)
    options = {"season": 12, "seasonality": "additive"}
    found = (mine("forecast", series * scale + offset, **options)["forecast"] - offset) / scale
    assert found == pytest.approx(mine("forecast", series, **options)["forecast"], abs=0.05)


@pytest.mark.parametrize("model", MODELS)
def test_a_series_that_was_never_negative_gets_no_negative_forecast_or_bound(mine, model):
    random = np.random.default_rng(0)
    shapes = [np.linspace(30, 0, length) + 3 * random.normal(size=length) for length in random.integers(2, 60, 40)]
    series = [np.maximum(each, 0) * (random.random(len(each)) < random.uniform(0.3, 2)) for each in shapes]
    for result in (None, "holdout"):
        found = mine("forecast", *series, season=4, horizon=12, model=model, result=result)
        assert (found["lower"] >= 0).all()
        assert (found["lower"] <= found["forecast"]).all()
        assert (found["forecast"] <= found["upper"]).all()


def test_a_floor_or_a_negative_past_allows_negative_forecasts(mine):
    assert mine("forecast", np.arange(20, 0, -1), horizon=5, model="ets", floor=-2)["forecast"] == pytest.approx(
        [0, -1, -2, -2, -2], abs=0.01
    )
    assert mine("forecast", np.arange(18, -2, -1), model="ets")["forecast"] == pytest.approx([-2], abs=0.01)


@pytest.mark.parametrize("model", MODELS)
def test_days_on_which_a_shop_is_closed_are_forecast_as_zero(mine, model):
    sales, weekday = np.random.default_rng(0).gamma(5, 20, 200), np.arange(200) % 7
    always, lately = sales * (weekday != 5), sales * ((weekday != 5) | (np.arange(200) < 100))
    found = mine("forecast", always, lately, season=7, model=model)
    assert ((found["upper"] == 0) == (found["time"] % 7 == 5)).all()
    assert ((found["forecast"] == 0) == (found["time"] % 7 == 5)).all()


def test_chance_zeros_are_seldom_taken_for_closing_days(mine):
    random = np.random.default_rng(0)
    series = random.random((400, 42)) < random.uniform(0.1, 0.9, (400, 1))
    found = mine("forecast", *series, season=7, model="intermittent")
    assert (found["upper"].reshape(400, 7) == 0).any(axis=1).mean() < 0.03


def test_opening_hours_that_differ_by_day(wh):
    hours = pd.date_range("2024-01-01", periods=168 * 5, freq="h")
    is_open = (hours.hour >= 9) & (hours.hour < np.array([17] * 5 + [13, 0])[hours.day_of_week])
    truth = is_open * (50 + 2.0 * hours.hour + 30 * (hours.day_of_week == 5)).to_numpy()
    rows = pd.DataFrame({"t": hours, "v": truth + is_open * np.random.default_rng(0).normal(size=len(hours))})
    found = wh.mine("forecast", rows, time="t", value="v", horizon=168).fetchnumpy()
    assert ((found["upper"] > 0) == is_open[:168]).all()
    assert found["forecast"] == pytest.approx(truth[:168], abs=2.5)


def test_weekly_and_yearly_seasons_together(wh):
    days = pd.date_range("2021-01-01", periods=820)
    truth = (100 + 30 * wave(820, 365.25) + 10 * wave(820, 365.25 / 3)) * (1 + 0.2 * wave(820, 7))
    rows = pd.DataFrame({"t": days, "v": truth + np.random.default_rng(0).normal(0, 3, 820)})[:730]

    def error(**options):
        found = wh.mine("forecast", rows, time="t", value="v", horizon=90, **options).fetchnumpy()
        return np.abs(found["forecast"] - truth[730:]).mean()

    assert error() < 1.5
    assert error(season=7) > 8
    [(name,)] = wh.mine("forecast", rows, time="t", value="v", result="models").select("model").fetchall()
    assert name.endswith("[7, 365]")


@pytest.mark.parametrize(("length", "held_out"), [(16, 5), (20, 4), (24, 8)])
def test_a_short_history_keeps_its_season_and_its_backtest(mine, length, held_out):
    truth = 50 + 10 * wave(length + 12, 12)
    series = truth[:length] + np.random.default_rng(0).normal(size=(50, length))
    assert np.abs(mine("forecast", *series, season=12)["forecast"] - np.tile(truth[length:], 50)).mean() < 2
    assert mine("forecast", *series, season=12, result="backtest")["periods"].tolist() == [held_out] * 50


def test_what_a_short_history_loses_is_told(cli):
    months = "select date '2023-01-01' + to_months(i::int) as t, 9 + sin(i) as v from range({}) as r (i)"
    told = notes(cli, months.format(14))
    assert "A season of 12 takes 16 periods to estimate, so 1 series went without it" in told
    assert "too short a history to hold out 12 periods" in told
    told = notes(cli, months.format(3))
    assert "under 6 periods got the naive forecast" in told
    assert "too few periods to backtest" in told


def test_a_model_that_loses_to_the_baseline_says_so(cli):
    line_that_stops = "select i as t, least(i, 29) + i % 2 / 10 as v from range(40) as r (i)"
    assert "it lost to the seasonal naive forecast" in notes(cli, line_that_stops, "--horizon", 10)
    assert "it beat the seasonal naive forecast" in notes(cli, line_that_stops, "--horizon", 10, "--where", "t < 30")
    both = f"select *, 'a' as s from ({line_that_stops}) union all select i, i, 'b' from range(40) as r (i)"
    assert "1 of 2 series beat the seasonal naive forecast, and 1 lost" in notes(
        cli, both, "--horizon", 10, "--series", "s"
    )


def test_online_retail_cut_in_the_morning_or_at_midnight(wh, datasets):
    lines = pd.read_csv(datasets / "online_retail/online_retail.csv.gz", usecols=[3, 4, 5], parse_dates=["InvoiceDate"])
    lines["amount"] = lines.Quantity * lines.UnitPrice
    options = {"time": "InvoiceDate", "value": "amount", "grain": "day", "missing": "zero", "horizon": 14}
    morning, midnight = (
        wh.mine("forecast", lines[lines.InvoiceDate < cut], **options).df().set_index("time")
        for cut in ("2011-11-17 10:00", "2011-11-17")
    )
    assert morning.index[0] == midnight.index[0] == pd.Timestamp("2011-11-17")
    assert morning.forecast["2011-11-18"] == pytest.approx(midnight.forecast["2011-11-18"])
    assert ((morning.forecast == 0) == (morning.index.day_of_week == 5)).all()
    assert morning.upper["2011-11-19"] == 0


def test_two_years_of_superstore_forecast_the_third(wh, datasets):
    orders = pd.read_csv(datasets / "superstore/Sample - Superstore.csv", encoding="cp1252")
    orders = pd.DataFrame({"t": pd.to_datetime(orders["Order Date"], format="%m/%d/%Y"), "v": orders.Sales})
    months = orders.groupby(orders.t.dt.to_period("M")).v.sum().to_numpy()
    assert np.abs(months[24:36] - months[12:24]).mean() == pytest.approx(12_520, abs=1)
    found = wh.mine("forecast", orders[orders.t < "2016"], time="t", value="v", grain="month").df()
    assert found.time[0] == pd.Timestamp("2016-01-01")
    assert np.abs(found.forecast - months[24:36]).mean() <= 12_520


def test_the_naive_forecast_on_paper(mine):
    found = mine("forecast", [1, 5, 3, 7], season=2, horizon=3, model="naive", floor=0)
    assert found["forecast"].tolist() == [3, 7, 3]
    assert found["upper"] - found["forecast"] == pytest.approx(1.96 * 2 * np.sqrt([1, 1, 2]), abs=0.001)
    assert found["lower"][0] == 0


@pytest.mark.parametrize("model", ["auto", "ets", "theta", "arima"])
def test_short_flat_and_exact_series_all_get_a_forecast(mine, model):
    series = [[4], np.full(30, 0.1), np.arange(12), np.tile([1, 2, 3, 9], 4)]
    options = {"season": 4, "horizon": 1, "model": model, "backtests": 0}
    assert mine("forecast", *series, **options)["forecast"] == pytest.approx([4, 0.1, 12, 1], abs=1.01)
    assert mine("forecast", *series[:2], **options, result="models")["model"].tolist() == [
        "naive",
        "seasonal naive[4]",
    ]


def test_algorithm_names_the_model_too(mine):
    assert mine("forecast", np.arange(30), algorithm="naive", result="models")["model"].tolist() == ["naive"]


def test_forecasts_follow_the_calendar(cli):
    months = "select date '2023-01-01' + to_months(i::int) as t, i % 12 as v from range(24) as r (i)"
    rows = cli("mine", "forecast", months, "--time", "t", "--value", "v", "--model", "naive", "--format", "json").json()
    assert [(row["time"], row["forecast"]) for row in rows] == [(f"2025-{i + 1:02}-01", i) for i in range(12)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "theta", "algorithm": "ets"}, "only one of them"),
        ({"model": "naive", "regressors": "s"}, "only repeats the past"),
        ({"regressors": "v"}, "cannot be among them"),
        ({"seasonality": "multiplicative"}, "needs values above 0"),
        ({"order": [1, 1, 1]}, "only where model is arima"),
        ({"model": "arima", "season": 365}, "at most 60"),
        ({"model": "arima", "season": 2, "order": [0, 1, 2]}, "less than the season"),
    ],
)
def test_bad_options(mine, options, message):
    with pytest.raises(OptionError, match=message):
        mine("forecast", np.arange(30), **options)
