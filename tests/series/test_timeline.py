import datetime as dt
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from warehouse import Warehouse
from warehouse.errors import DataError, OptionError, UsageError

GAPPY = "select * from (values (1, 10), (2, 20), (4, null), (5, 50), (6, 0)) as rows (t, v)"


def points(wh, source, **options):
    """The regular series, as `decompose` shows it."""
    options = {"time": "t", "value": "v", "season": 2, "algorithm": "moving-average", **options}
    return wh.mine("decompose", source, **options).select("time, value").fetchall()


@pytest.mark.parametrize(
    ("grain", "frequency", "aggregate"),
    [
        ("hour", "h", "sum"),
        ("day", "D", "count"),
        ("week", "W", "max"),
        ("month", "M", "mean"),
        ("quarter", "Q", "median"),
        ("year", "Y", "min"),
    ],
)
def test_facts_are_gathered_into_periods_as_pandas_does(wh, grain, frequency, aggregate):
    random = np.random.default_rng(0)
    seconds = random.integers(-(10**8), 10**8, 300) // (500 if grain == "hour" else 1)
    facts = pd.DataFrame({"t": pd.to_datetime(seconds, unit="s"), "v": random.normal(size=300)})
    expected = facts.groupby(facts.t.dt.to_period(frequency)).v.agg(aggregate)
    expected = expected.reindex(pd.period_range(expected.index[0], expected.index[-1]), fill_value=0)
    times, values = zip(
        *points(wh, facts, grain=grain, aggregate=aggregate, missing="zero", partial="keep"), strict=True
    )
    assert list(map(pd.Timestamp, times)) == list(expected.index.start_time)
    assert values == pytest.approx(expected.tolist())


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("zero", [10, 20, 0, 0, 50, 0]),
        ("interpolate", [10, 20, 30, 40, 50, 0]),
        ("previous", [10, 20, 20, 20, 50, 0]),
    ],
)
def test_rules_for_missing_periods(wh, rule, values):
    assert points(wh, GAPPY, missing=rule) == list(enumerate(values, 1))


def test_a_missing_period_stops_the_run_by_default(wh):
    with pytest.raises(DataError, match=r"2 steps of 6, first at 3 .* Set missing"):
        points(wh, GAPPY)


def test_a_repeat_does_not_hide_a_gap(wh):
    rows = "select * from (values (1, 1), (2, 2), (2, 3), (4, 4)) as rows (t, v)"
    assert points(wh, rows, missing="zero") == [(1, 1), (2, 5), (3, 0), (4, 4)]


def test_rows_in_any_order_find_their_place(wh):
    order = np.random.default_rng(0).permutation(50)
    assert points(wh, pa.table({"t": order, "v": order * 2})) == [(step, 2 * step) for step in range(50)]


@pytest.mark.parametrize(
    ("time", "second"),
    [
        ("date '2024-01-06' + 7 * i::int", dt.date(2024, 1, 13)),
        ("last_day(date '2024-01-01' + to_months(i::int))", dt.date(2024, 2, 1)),
        ("date '2024-01-01' + to_months(3 * i::int)", dt.date(2024, 4, 1)),
        ("'1949-0' || (i + 1)", dt.date(1949, 2, 1)),
        ("20240101 + i", dt.date(2024, 1, 2)),
        ("timestamp '2024-01-01' + to_hours(i)", dt.datetime(2024, 1, 1, 1)),
        ("2020.0 + i", 2021),
    ],
)
def test_regular_times_need_no_grain(wh, time, second):
    found = points(wh, f"select {time} as t, i as v from range(6) as r (i)")
    assert (len(found), found[1]) == (6, (second, 1))


def test_hours_run_through_a_change_of_clocks_and_days_are_local(write, tmp_path):
    write("warehouse.yml", "timezone: Europe/Oslo")
    wh = Warehouse(tmp_path)
    hours = "select timestamptz '2024-03-29 23:00Z' + to_hours(i) as t, 1 as v from range(95) r (i)"
    hourly = wh.mine("decompose", hours, time="t", value="v")
    assert hourly.aggregate("count(distinct time), max(value)").fetchall() == [(95, 1)]
    assert [value for _, value in points(wh, hours, grain="day")] == [24, 23, 24, 24]


def test_weeks_cut_short_are_left_out_unless_they_are_asked_for(cli):
    days = "select date '2024-01-03' + i::int as t from range(42) as r (i)"
    command = ["mine", "decompose", days, "--time", "t", "--grain", "week", "--season", 2, "--format", "json"]
    dropped = cli(*command)
    assert [row["value"] for row in dropped.json()] == [7] * 5
    assert "Left out the week of 2024-01-01 and of 2024-02-12" in dropped.err
    assert [row["value"] for row in cli(*command, "--partial", "keep").json()] == [5, 7, 7, 7, 7, 7, 2]


def test_whole_months_make_whole_quarters(wh):
    months = "select date '2024-01-01' + to_months(i::int) as t, 1 as v from range(14) as r (i)"
    assert [value for _, value in points(wh, months, grain="quarter")] == [3] * 4


def test_awkward_names_and_null_keys(wh):
    rows = """select i // 2 as "key_0", i as step,
        if(i % 2 = 0, 'a', null) as trend, 1 as "o""k" from range(8) r (i)"""
    found = wh.mine("decompose", rows, time="key_0", value="step", series=["trend", 'o"k'], season=2)
    assert found.columns[:5] == ["series_trend", 'o"k', "time", "value", "trend"]
    assert found.select("series_trend, value").fetchall() == [("a", v) for v in (0, 2, 4, 6)] + [
        (None, v) for v in (1, 3, 5, 7)
    ]


def test_a_series_that_stops_is_zero_to_the_end_but_not_before_it_starts(wh):
    rows = """select i as t, 1 as v, 'all' as s from range(8) r (i)
        union all select i, 1, 'some' from range(3, 5) r (i)"""
    assert points(wh, rows, series="s", missing="zero")[8:] == [(3, 1), (4, 1), (5, 0), (6, 0), (7, 0)]


@pytest.mark.parametrize(
    ("method", "options", "column"),
    [
        ("decompose", {}, "trend"),
        ("periods", {}, "power"),
        ("forecast", {}, "upper"),
        ("similar", {}, "distance"),
        ("similar", {"query": [1, 2]}, "distance"),
        ("similar", {"length": 3}, "distance"),
    ],
)
def test_no_rows_give_an_empty_result(wh, method, options, column):
    found = wh.mine(method, "select current_date as t, 1 as s", time="t", series="s", where="s = 0", **options)
    assert found.select(column).fetchall() == []


@pytest.mark.parametrize(
    ("columns", "options", "error", "message"),
    [
        ("'soon' as t, 1 as v", {}, DataError, '"soon" is not a time'),
        ("1.5 as t, 1 as v", {}, DataError, '"1.5" is not a time'),
        ("date 'infinity' as t, 1 as v", {}, DataError, "is not a time"),
        ("true as t, 1 as v", {}, OptionError, "holds BOOLEAN"),
        ("1 as t, 'x' as v", {}, OptionError, "not numbers"),
        ("1 as t, 'nan'::double as v", {}, DataError, "at 1 in the series is nan"),
        ("1 as t, 1 as v", {"grain": "day"}, OptionError, "Leave the grain out"),
        ("timestamp '2024-01-01 10:11:12' as t, 1 as v", {}, OptionError, "Choose a grain"),
        ("unnest([1, 10 ** 12]) as t, 1 as v", {"missing": "zero"}, DataError, "the limit is"),
    ],
)
def test_bad_input(wh, columns, options, error, message):
    with pytest.raises(error, match=message):
        points(wh, f"select {columns}", **options)


def test_a_missing_extra_gives_the_install_line(wh, monkeypatch):
    for module in ("components", "mstl"):
        monkeypatch.delitem(sys.modules, f"warehouse.mining.series.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "statsmodels.tsa.seasonal", None)
    with pytest.raises(UsageError, match=r"pip install .*analytics"):
        points(wh, GAPPY)
