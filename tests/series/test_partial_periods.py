import numpy as np
import pandas as pd
import pytest


def left_out(wh, times, grain, **options):
    """Whether the first and the last period were dropped."""
    times = pd.DatetimeIndex(times)
    rows = pd.DataFrame({"t": times})
    options = {"grain": grain, "missing": "zero", "season": 2, "algorithm": "moving-average", **options}
    [(first, last)] = wh.mine("decompose", rows, time="t", **options).aggregate("min(time), max(time)").fetchall()
    periods = times.to_period({"minute": "min", "hour": "h"}.get(grain, grain[0].upper())).start_time
    return pd.Timestamp(first) > periods.min(), pd.Timestamp(last) < periods.max()


def shop(seed, sales_a_day=100, end="2024-03-31"):
    """Open from 9:00 to 17:00, and on Sundays until 13:00. 31 March is a Sunday."""
    random, days = np.random.default_rng(seed), pd.date_range("2024-01-01", end)
    count = sales_a_day * len(days)
    times = days[random.integers(len(days), size=count)] + pd.to_timedelta(random.uniform(9, 17, count), "h")
    return times[(times.day_of_week < 6) | (times.hour < 13)].floor("s")


@pytest.mark.parametrize(
    ("start", "end", "frequency", "grain", "expected"),
    [
        ("2024-01-01", "2024-03-09", "D", "day", (False, False)),
        ("2024-01-01 18:30", "2024-03-09 18:30", "D", "day", (False, False)),
        ("2024-01-01", "2024-01-09 23:00", "h", "day", (False, False)),
        ("2024-01-01 01:00", "2024-01-09 22:00", "h", "day", (True, True)),
        ("2024-01-01", "2024-01-01 09:40", "min", "hour", (False, True)),
        ("2024-01-01 00:00:30", "2024-01-01 00:09:50", "10s", "minute", (True, False)),
        ("2024-01-01", "2024-03-08", "B", "week", (False, False)),  # ends on a Friday
        ("2024-01-02", "2024-03-07", "B", "week", (True, True)),
        ("2023-07-03", "2024-03-29", "B", "month", (False, False)),  # only weekends are left of both months
        ("2023-07-04", "2024-03-28", "B", "month", (True, True)),
        ("2023-07-01", "2024-01-30", "D", "month", (False, True)),
        ("2023-07-01", "2024-02-29", "D", "month", (False, False)),
        ("2023-07-07", "2024-01-26", "7D", "month", (False, False)),  # the next reading is February's
        ("2023-07-14", "2024-01-19", "7D", "month", (True, True)),
        ("2023-01-01", "2024-01-01", "MS", "month", (False, False)),
        ("2023-01-01", "2024-02-29", "ME", "month", (False, False)),
        ("2023-01-01", "2024-03-29", "BME", "month", (False, False)),
        ("2022-01-01", "2024-03-01", "MS", "quarter", (False, False)),
        ("2022-01-01", "2024-06-30", "ME", "quarter", (False, False)),
        ("2022-02-01", "2024-02-01", "MS", "quarter", (True, True)),
        ("2018-01-01", "2024-10-01", "QS", "year", (False, False)),
        ("2018-01-01", "2024-07-01", "QS", "year", (False, True)),
        ("2018-01-01", "2024-11-01", "MS", "year", (False, True)),
    ],
)
def test_regular_readings(wh, start, end, frequency, grain, expected):
    assert left_out(wh, pd.date_range(start, end, freq=frequency), grain) == expected


def test_readings_in_the_middle_of_each_month(wh):
    times = pd.date_range("2022-01-01", "2024-03-01", freq="MS") + pd.Timedelta(days=14)
    assert left_out(wh, times, "month") == left_out(wh, times, "quarter") == (False, False)


@pytest.mark.parametrize("grain", ["day", "week", "month"])
def test_closing_time_does_not_make_a_period_partial(wh, grain):
    assert left_out(wh, shop(0, end="2024-06-30"), grain) == (False, False)


@pytest.mark.parametrize("sales_a_day", [3, 20, 100])
def test_chance_seldom_makes_a_day_partial(wh, sales_a_day):
    assert np.mean([left_out(wh, shop(seed, sales_a_day), "day") for seed in range(20)]) <= 0.05


@pytest.mark.parametrize("grain", ["hour", "day", "week", "month"])
def test_an_export_taken_during_opening_hours(wh, grain):
    times = shop(0, 400, end="2024-06-30")
    assert left_out(wh, times[times < "2024-06-20 14:20"], grain) == (False, True)
    assert left_out(wh, times[times < "2024-06-20 14:20"], grain, partial="keep") == (False, False)


def test_dates_without_times_and_with_idle_days(wh):
    days = shop(0, 2, end="2024-06-30").floor("D")
    assert left_out(wh, days[days < "2024-06-12"], "week")[1]
    assert left_out(wh, days[days < "2024-06-12"], "month")[1]
    assert left_out(wh, days[days < "2024-06-12"], "day") == (False, False)


def test_rows_without_a_value_do_not_complete_a_period(wh):
    days = "select date '2024-01-01' + i::int as t, if(i < 31, 1, null) as v from range(70) as r (i)"
    found = wh.mine("decompose", days, time="t", value="v", grain="week", season=2)
    assert found.select("value").fetchall() == [(7,)] * 4
