"""Fiscal calendars, and comparisons across time."""

import datetime as dt
import random
from collections import Counter
from itertools import pairwise, product

import pytest

from warehouse import UsageError, Warehouse
from warehouse.engine.session import Session
from warehouse.project.calendar import Calendar
from warehouse.star.calendar import fiscal_days

RETAIL = "calendar: {fiscal_year_start: 2, pattern: 4-5-4, week_start: sunday, holidays: [US, DE-BY]}"
ETL = """
sources: {sales: {path: sales.csv, columns: {at: timestamp, store: text, amount: integer}}}
facts:
  sales:
    from: sales
    time: at
    measures: {amount: sum, mean: {aggregate: avg, column: amount}, stores: {aggregate: count_distinct, column: store}}
"""
DRAW = random.Random(0)
SALES = [
    (dt.date(2022, 1, 1) + dt.timedelta(day), store, DRAW.randrange(1, 99))
    for day in range(1200)
    for store in "ab"
    if DRAW.random() < 0.9
]


def write_project(folder, calendar):
    (folder / "etl").mkdir(exist_ok=True)
    (folder / "marts/m").mkdir(parents=True, exist_ok=True)
    (folder / "warehouse.yml").write_text(calendar)
    (folder / "etl/s.yml").write_text(ETL)
    (folder / "marts/m/mart.yml").write_text("aggregates: {weekly: {from: sales, by: [fiscal_week, store]}}")
    (folder / "sales.csv").write_text("at,store,amount\n" + "".join(f"{day} 12:00,{s},{n}\n" for day, s, n in SALES))
    warehouse = Warehouse(folder)
    warehouse.run()
    return warehouse


@pytest.fixture(scope="module")
def retail(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("retail"), RETAIL)


def total(first, last, stores="ab"):
    return sum(n for day, store, n in SALES if str(first) <= str(day) <= str(last) and store in stores) or None


def test_the_retail_calendar(retail):
    years = "select min(date)::text, max(date)::text, max(fiscal_week) from core.dim_date where fiscal_year = ?"
    assert retail.sql(years, [2023]).fetchall() == [("2023-01-29", "2024-02-03", 53)]
    assert retail.sql(years, [2024]).fetchall() == [("2024-02-04", "2025-02-01", 52)]
    holidays = (
        "select holiday_name from core.dim_date where date in ('2024-07-04', '2024-01-06') and is_holiday order by 1"
    )
    assert retail.sql(holidays).fetchall() == [("Epiphany",), ("Independence Day",)]


@pytest.mark.parametrize(
    ("pattern", "year_end"), [("months", "nearest"), *product(["4-4-5", "5-4-4"], ["nearest", "last"])]
)
def test_every_calendar_against_its_definition(pattern, year_end):
    db = Session()
    for month, (weekday, name) in product((1, 7, 12), [(0, "monday"), (6, "sunday")]):
        settings = {"fiscal_year_start": month, "pattern": pattern, "week_start": name, "year_end": year_end}
        days = sorted(db.rows(fiscal_days(Calendar.parse(settings | {"year_named_by": "end"}), [2015, 2026])))
        for year in range(2016, 2025):
            first = dt.date(year, month, 1)
            near = (first + dt.timedelta(n) for n in (range(-3, 4) if year_end == "nearest" else range(-6, 1)))
            start = first if pattern == "months" else next(day for day in near if day.weekday() == weekday)
            own = [row for row in days if row[1] == year + (month > 1)]
            assert own[0] == (start, year + (month > 1), 1, 1, 1)
            assert all((a[4] != b[4]) == (b[0].weekday() == weekday) for a, b in pairwise(own))
            assert all(quarter == (period + 2) // 3 for _, _, quarter, period, _ in own)
            if pattern == "months":
                assert all((day.month - month) % 12 + 1 == period for day, _, _, period, _ in own)
            else:
                weeks = [int(each) for each in pattern.split("-")] * 4
                weeks[-1] += len(own) == 371
                assert list(Counter(row[3] for row in own).values()) == [7 * each for each in weeks]


def test_fiscal_periods_are_levels(retail):
    assert '"weekly"' in retail.cube_sql("sales", measure="amount", by="fiscal_quarter")
    found = retail.cube("sales", measure="amount", where="fiscal_year=2023", drill_down="fiscal").fetchall()
    assert found[0] == (2023, 1, total("2023-01-29", "2023-04-29"))
    where = ["fiscal_year=2024", "fiscal_week=1"]
    (week,) = (
        retail.cube("sales", measure="amount", by="fiscal_week", where=where, change=True, rolling=3).df().itertuples()
    )
    assert week.amount_prior == total("2024-01-28", "2024-02-03")  # the 53rd
    assert week.amount_rolling == total("2024-01-21", "2024-02-10")


@pytest.mark.parametrize("aggregates", [True, False])
def test_versus_the_year_before(retail, aggregates):
    def prior(**options):
        found = retail.cube("sales", measure="amount", versus="year", aggregates=aggregates, **options)
        return [value for (value,) in found.select("amount_prior").fetchall()]

    assert prior(by="month", where=["year=2025", "month=2"]) == [total("2024-02-01", "2024-02-29")]
    assert prior(by="store", where="year=2024") == [total("2023-01-01", "2023-12-31", each) for each in "ab"]
    assert prior(where="date between '2024-03-10' and '2024-03-15'") == [total("2023-03-10", "2023-03-15")]
    assert prior(by="fiscal_week", where=["fiscal_year=2023", "fiscal_week=1,53"]) == [
        total("2022-01-30", "2022-02-05"),
        None,
    ]
    days = ["2024-02-28", "2024-03-01"]
    assert prior(by=["date", "weekday"], where="date=2025-02-28,2025-03-01") == [total(day, day) for day in days]
    assert prior(by="year", subtotals=True)[-2:] == [total("2024-01-01", "2024-12-31"), None]
    for day, first, last in (("2025-03-01", "2024-02-24", "2024-03-01"), ("2024-03-01", "2023-02-23", "2023-03-01")):
        rolled = retail.cube("sales", measure="amount", by="date", where=f"date={day}", rolling=7, versus="year")
        assert rolled.select("amount_rolling_prior").fetchall() == [(total(first, last),)]
    with pytest.raises(UsageError, match="needs a period"):
        prior(by="store")


def test_to_date_and_rolling_totals(retail):
    options = {"by": ["store", "month"], "where": ["year=2024", "month=3"], "subtotals": True}
    found = retail.cube("sales", to_date="year", rolling=4, versus="year", **options).df()
    assert "stores_to_date" not in found
    for row in found.dropna(subset="date_month").itertuples():
        assert row.amount_to_date == total("2024-01-01", "2024-03-31", row.store)
        assert row.amount_to_date_prior == total("2023-01-01", "2023-03-31", row.store)
        assert row.amount_rolling == total("2023-12-01", "2024-03-31", row.store)
        count = sum(store == row.store and "2024" < str(day) < "2024-04" for day, store, _ in SALES)
        assert row.mean_to_date == pytest.approx(row.amount_to_date / count)
    assert found.amount_to_date.notna().sum() == 2
    by_day = retail.cube("sales", measure="amount", by="date", where="date=2024-02-10", to_date="fiscal_year")
    assert by_day.fetchall()[0][2] == total("2024-02-04", "2024-02-10")
    in_range = "date between '2024-03-01' and '2024-04-10'"
    found = retail.cube("sales", measure="amount", by="month", where=in_range, to_date="year").select("amount_to_date")
    assert found.fetchall() == [(total("2024-01-01", last),) for last in ("2024-03-31", "2024-04-10")]
    for level in ("fiscal_year", "store", "date"):
        with pytest.raises(UsageError, match="to_date"):
            retail.cube("sales", by="month", to_date=level)


def test_time_series_by_fiscal_periods(retail):
    options = {"time": "at", "value": "amount", "model": "naive", "horizon": 12}
    found = retail.mine("forecast", "core.sales", grain="fiscal_period", **options).fetchall()
    assert [str(row[0]) for row in found[:2]] == ["2025-04-06", "2025-05-04"]  # the input ends on 14 April
    assert found[0][2] == total("2024-04-07", "2024-05-04")
    weeks = retail.mine("forecast", "core.sales", grain="fiscal_week", **options).fetchall()
    assert str(weeks[0][0]) == "2025-04-13"


def test_another_calendar_rebuilds_what_shows_it(tmp_path):
    write_project(tmp_path, RETAIL)
    april = write_project(tmp_path, "calendar: {fiscal_year_start: 4}")
    assert april.cube("sales", measure="amount", where="fiscal_year=2023").fetchall() == [
        (total("2023-04-01", "2024-03-31"),)
    ]
    assert april.run().status == "unchanged"
    with pytest.raises(UsageError, match=r'line 1: calendar.holidays: US has no "X"'):
        write_project(tmp_path, "calendar: {fiscal_year_start: 4, holidays: US-X}")


def test_a_group_without_rows_keeps_its_earlier_figures_and_every_date_moves(wh, write):
    write(
        "etl/s.yml",
        """
        sources: {s: {path: s.csv, columns: {day: date, shipped: date, who: text, n: integer}}}
        facts: {s: {from: s, time: day, dimensions: {sent: {dimension: date, columns: shipped}}, measures: {n: sum}}}
    """,
    )
    rows = [
        "2023-02-01,2023-02-02,lost,5",
        "2023-12-31,2024-01-02,a,7",
        "2024-01-09,2024-01-09,a,1",
        "2024-02-09,2024-02-09,b,2",
    ]
    write("s.csv", "\n".join(["day,shipped,who,n", *rows]))
    wh.run()
    by_customer = wh.cube("s", by="who", where="year=2024", versus="year", subtotals=True).select("who, n, n_prior")
    assert by_customer.fetchall() == [("a", 1, 7), ("b", 2, None), ("lost", None, 5), (None, 3, 12)]
    assert wh.cube("s", where=["year=2024", "sent_year=2024"], versus="year").fetchall()[0][:2] == (3, 5)
    to_date = wh.cube("s", by=["month", "who"], where="year=2024", to_date="year").fetchall()
    assert [row[1:] for row in to_date] == [(1, "a", 1, 1), (2, "a", None, 1), (2, "b", 2, 2)]
