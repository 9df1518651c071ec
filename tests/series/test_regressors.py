import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from warehouse import Warehouse
from warehouse.errors import DataError, OptionError

DAYS, PAST = pd.date_range("2024-01-01", periods=228), 200
USUAL = 100 + 20 * np.sin(2 * np.pi * np.arange(228) / 7) + 0.1 * np.arange(228)
FLAG = np.isin(np.arange(228), [10, 11, 40, 75, 76, 77, 120, 151, 180, 205, 206, 222])


def table(truth, seed=0, **regressors):
    """The rows past the 200th have no value."""
    values = truth + (truth > 0) * np.random.default_rng(seed).normal(size=228)
    return pd.DataFrame({"t": DAYS, "v": pd.array([*values[:PAST], *[None] * 28], "Float64"), **regressors})


def forecast(wh, rows, regressors, **options):
    return wh.mine(
        "forecast", rows, **{"time": "t", "value": "v", "horizon": 28, **options}, regressors=regressors
    ).df()


@pytest.mark.parametrize("model", ["auto", "ets", "theta"])
@pytest.mark.parametrize("truth", [USUAL + 50 * FLAG, USUAL * (1 + FLAG), USUAL * ~FLAG], ids=["add", "scale", "close"])
def test_the_effect_of_a_flag_is_recovered(wh, truth, model):
    found = forecast(wh, table(truth, flag=FLAG), "flag", model=model, backtests=0)
    assert found.forecast.to_numpy() == pytest.approx(truth[PAST:], rel=0.04)
    assert ((found.upper == 0) == (truth[PAST:] == 0)).all()


def test_arima_takes_regressors_too(wh):
    found = forecast(wh, table(100.0 + 50 * FLAG, flag=FLAG), "flag", model="arima", season=1, backtests=0)
    assert found.forecast.to_numpy() == pytest.approx(100 + 50 * FLAG[PAST:], abs=1.5)


def test_numbers_and_text_with_awkward_names(wh):
    price = np.random.default_rng(1).uniform(2, 4, 228)
    event = np.where(FLAG, np.where(np.arange(228) % 2, "St. Anne's", "fair"), None)
    truth = USUAL - 10 * price + 30 * (event == "fair") - 20 * (event == "St. Anne's")
    found = forecast(wh, table(truth, **{"unit price": price, "step": event}), ["unit price", "step"])
    assert found.forecast.to_numpy() == pytest.approx(truth[PAST:], abs=2.5)


def test_a_wandering_level_is_not_taken_for_an_effect(wh):
    walks = 500 + 3 * np.random.default_rng(0).normal(size=(40, 228)).cumsum(axis=1)
    campaign = (np.arange(228) // 50 == 2) | (np.arange(228) == 201)
    rows = pd.concat([table(walk, seed, s=seed, campaign=campaign) for seed, walk in enumerate(walks)])
    found = forecast(wh, rows, "campaign", series="s", season=1, horizon=2, backtests=0)
    effects = np.diff(found.forecast.to_numpy().reshape(40, 2))
    assert np.sqrt(np.mean(effects**2)) < 3.5  # least squares around a line gives about 11


def test_regressors_that_say_nothing_do_no_harm(wh):
    rows = table(USUAL, constant=0.1, weekend=DAYS.day_of_week > 4, again=DAYS.day_of_week > 4, new=DAYS[210] < DAYS)
    found = forecast(wh, rows, ["constant", "weekend", "again", "new"])
    assert found.forecast.to_numpy() == pytest.approx(USUAL[PAST:], abs=1.5)


def test_a_calendar_serves_every_series_and_a_promotion_only_its_own(wh):
    promoted = np.roll(FLAG, 3)
    truths = {"a": USUAL * ~FLAG * (1 + 0.5 * promoted), "b": USUAL * ~FLAG}
    sales = pd.concat([table(truth, shop=shop) for shop, truth in truths.items()]).query("v > 0")
    calendar = pd.DataFrame({"t": DAYS, "holiday": FLAG, "discount": 0.0})
    promotions = pd.DataFrame({"t": DAYS[promoted], "shop": "a", "discount": 0.2})
    rows = pd.concat([sales, calendar, promotions]).astype({"holiday": "boolean"})
    found = forecast(wh, rows, ["holiday", "discount"], series="shop", missing="zero")
    for shop, truth in truths.items():
        assert found.forecast[found.shop == shop].to_numpy() == pytest.approx(truth[PAST:], rel=0.04)


def test_a_row_applies_to_every_series_that_matches_the_keys_it_has(wh):
    truths = {(shop, item): USUAL + 50 * FLAG * (item == "tea") for shop in ("a", None) for item in ("jam", "tea")}
    sales = pd.concat([table(truth, shop=shop, item=item)[:PAST] for (shop, item), truth in truths.items()])
    rows = pd.concat([sales, pd.DataFrame({"t": DAYS, "item": "tea", "offer": np.where(FLAG, "2 for 1", None)})])
    found = forecast(wh, rows, "offer", series=["shop", "item"])
    assert found.forecast.to_numpy() == pytest.approx(np.ravel([each[PAST:] for each in truths.values()]), rel=0.04)


def test_the_manuals_model_on_a_star(write, tmp_path):
    promoted = np.roll(FLAG, 3)
    truths = {"North": USUAL * ~FLAG * (1 + 0.5 * promoted), "South": USUAL * ~FLAG}
    sales = pd.concat([table(truth, store_name=store) for store, truth in truths.items()]).query("v > 0")
    write("data/sales.csv", sales.rename(columns={"t": "sold_at", "v": "amount"}).to_csv(index=False))
    write("data/calendar.csv", pd.DataFrame({"day": DAYS, "is_holiday": FLAG}).to_csv(index=False))
    promotions = pd.DataFrame({"day": DAYS[promoted], "store_name": "North", "campaign": "flyer"})
    write("data/promotions.csv", promotions.to_csv(index=False))
    write(
        "etl/shop.yml",
        """
        sources:
          sales: {path: data/sales.csv, columns: {sold_at: timestamp, store_name: text, amount: double}}
        facts:
          sales: {from: sales, time: sold_at, measures: {amount: sum}}
        """,
    )
    manual = (Path(__file__).parents[2] / "docs/series.md").read_text()
    write("marts/outlook/mart.yml", re.search(r"```yaml\n(# marts/outlook/mart.yml.*?)```", manual, re.DOTALL)[1])
    with Warehouse(tmp_path) as warehouse:
        warehouse.run()
        found = warehouse.sql("select forecast from outlook.next_month order by store_name, time").fetchnumpy()
    assert found["forecast"] == pytest.approx(np.ravel([each[PAST:] for each in truths.values()]), rel=0.04)


def test_a_partial_period_is_forecast_from_its_regressors(wh):
    hours = """select timestamp '2024-01-01' + to_hours(i) as t, i // 24 % 5 = 0 as flag,
        1 + flag::int + sin(i) / 100 as v from range(24 * 60 + 9) as r (i)"""
    assert forecast(wh, hours, "flag", grain="day", horizon=1).forecast[0] == pytest.approx(48, abs=0.5)


def test_a_regressor_without_a_past_is_told(cli):
    rows = "select i as t, if(i < 30, sin(i), null) as v, i > 30 as new from range(33) as r (i)"
    told = cli("mine", "forecast", rows, "--time=t", "--value=v", "--regressors=new", "--horizon=3").err
    assert '"new" never changed in the past of 1 series' in told


def test_missing_regressors_stop_the_run_and_the_advice_works(wh):
    rows = table(USUAL + 50 * FLAG, flag=FLAG, price=np.where(DAYS == "2024-07-25", None, 1.0).astype(float))
    with pytest.raises(DataError, match=r"runs to 2024-08-15, but the input's regressors end at 2024-07-28"):
        forecast(wh, rows[:210], "flag")
    assert len(forecast(wh, rows[:210], "flag", horizon=10)) == 10
    with pytest.raises(DataError, match='"price" has no number for 2024-07-25'):
        forecast(wh, rows, "price")
    assert len(forecast(wh, pd.concat([rows, pd.DataFrame({"t": DAYS, "price": 1.0})]), "price")) == 28
    with pytest.raises(OptionError, match="over 50 different values"):
        forecast(wh, rows.assign(name=DAYS.astype(str)), "name")
    with pytest.raises(OptionError, match="name the column to measure"):
        forecast(wh, rows, "flag", value=None)


def test_a_holiday_that_was_seen_once_does_not_repeat_its_noise(wh):
    sales = np.random.default_rng(0).poisson(0.7, (60, 228)).astype(float)
    sales[:, PAST:] = np.nan
    holiday = np.isin(np.arange(228), [50, PAST])
    rows = pd.DataFrame(
        {"s": np.arange(60).repeat(228), "t": np.tile(DAYS, 60), "v": sales.ravel(), "h": np.tile(holiday, 60)}
    )
    assert (forecast(wh, rows, ["h"], series="s", horizon=1).forecast - 0.7).abs().mean() < 0.2


def test_the_bounds_of_slow_sellers_follow_promotions_and_seasons(wh):
    draw, promoted = np.random.default_rng(0), np.arange(228) % 10 == 1
    rows = table(np.zeros(228), p=promoted)
    rows["v"] += draw.poisson(np.where(promoted, 5, 0.3))
    _, promotion = forecast(wh, rows, ["p"], horizon=2).itertuples()
    assert promotion.lower < 2 and 8 < promotion.upper < 13  # Poisson(5) has 95% from 1 to 10

    months = pd.date_range("2019-01-01", periods=60, freq="MS")
    rows = pd.DataFrame({"t": months, "v": draw.poisson(np.where(months.month.isin([5, 6, 7, 8]), 100, 0.4))})
    found = forecast(wh, rows, [], horizon=6)
    assert found.upper[0] < 25 and found.upper[5] > 105


def test_a_value_that_the_past_never_had_is_told(cli):
    table(USUAL + 50 * FLAG, c=np.where(FLAG, np.where(np.arange(228) < PAST, "sale", "Sale"), None)).to_csv(
        "r.csv", index=False
    )
    assert (
        'never "Sale"' in cli("mine", "forecast", "r.csv", "--time=t", "--value=v", "--regressors=c", "--horizon=9").err
    )
