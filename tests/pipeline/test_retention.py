import datetime as dt
import random

import pytest

from warehouse import DataError, UsageError, Warehouse
from warehouse.pipeline.functions import Functions

ETL = """
sources:
  sales: {path: data/sales*.csv, on_change: replace, columns: {id: integer, sold: %s, store_id: text, amount: integer}}
  stores: {path: data/stores.csv, columns: {store_id: text, region: text}}
dimensions:
  store: {from: stores, key: store_id}
facts:
  sales:
    from: sales
    grain: id
    time: sold
    dimensions: {store: store_id}
    measures:
      amount: sum
      mean: {aggregate: avg, column: amount}
      double: {aggregate: sum, sql: amount * 2}
      sizes: {aggregate: count_distinct, column: amount}
    %s
"""
AGGREGATES = """
aggregates:
  monthly: {from: sales, by: [month, store]}
  quarterly: {from: sales, by: quarter, measures: sizes}
tables: {days: {incremental: day}}
"""


class Project:
    def __init__(self, folder, retain, kind="date"):
        self.folder = folder
        self.write("etl/s.yml", ETL % (kind, retain))
        self.write("marts/m/mart.yml", AGGREGATES)
        self.write("marts/m/days.sql", "select sold::date as day, count(*) as n from core.sales group by 1")
        self.write("data/stores.csv", "store_id,region\na,North\nb,South\n")
        self.wh = Warehouse(folder)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def sales(self, number, rows):
        self.write(
            f"data/sales_{number}.csv",
            "id,sold,store_id,amount\n" + "".join(",".join(map(str, row)) + "\n" for row in rows),
        )

    def amounts(self, **options):
        return self.wh.cube("sales", **{"measure": "amount"} | options).fetchall()


@pytest.fixture
def today(monkeypatch):
    def set_to(day):
        monkeypatch.setattr(Functions, "today", day)

    set_to(dt.date(2024, 8, 20))
    return set_to


@pytest.mark.parametrize(("seed", "kind"), [(0, "date"), (1, "timestamp")])
def test_totals_equal_those_of_a_warehouse_that_keeps_everything(tmp_path, today, seed, kind):
    draw, rows = random.Random(seed), {}
    both = aged, whole = Project(tmp_path / "a", "retain: 2 months", kind), Project(tmp_path / "w", "", kind)
    for number in range(8):
        now = dt.date(2023, 9, 1) + dt.timedelta(45 * number)
        today(now)
        recent = [id for id, row in rows.items() if row[1] and row[1] > now - dt.timedelta(50)]
        ids = [*range(10 * number, 10 * number + 9), *draw.sample(recent, min(2, len(recent)))]
        rows |= (
            new := {
                id: (
                    id,
                    now - dt.timedelta(draw.randrange(45)) if id % 17 else "",
                    draw.choice("abc"),
                    draw.randrange(9),
                )
                for id in ids
            }
        )
        for project in both:
            project.sales(number, rows.values() if number == 5 else new.values())  # once, an export of everything
            if number == 4:
                project.write("data/stores.csv", "store_id,region\na,East\nb,South\nc,East\n")
            project.wh.run(full_refresh=number == 6, unreadable="keep")
        for options in (
            {"by": ["quarter", "region"], "measure": ["amount", "mean", "double"], "subtotals": True},
            {"by": "quarter", "measure": ["sizes", "amount"], "change": True},
            {"by": "month", "to_date": "year", "where": "store_id=a"},
            {"where": f"date between '2023-08-01' and '{now - dt.timedelta(9)}'"},
            {"by": "date", "where": f"date >= '{now - dt.timedelta(40)}'"},
        ):
            assert aged.amounts(**options) == whole.amounts(**options), (number, options)
        counts = "select (select count(*) from core.sales), (select sum(n) from m.days)"
        assert len({*aged.wh.sql(counts).fetchall()[0]}) == 1
    assert aged.wh.sql("select min(date) from core.sales").fetchall()[0][0] >= dt.date(2024, 4, 1)


OLD = [(1, "2024-01-05", "a", 1), (2, "2024-02-05", "b", 2), (3, "2024-04-05", "a", 4), (4, "2024-08-05", "a", 8)]


@pytest.fixture
def aged(tmp_path, today):
    project = Project(tmp_path, "retain: 3 months")
    project.sales(1, OLD)
    project.wh.run()
    return project


def test_detail_goes_by_whole_periods_as_time_passes(aged, today):
    assert aged.wh.sql("select id from core.sales order by 1").fetchall() == [(3,), (4,)]
    assert aged.wh.run().status == "unchanged"
    assert aged.wh.status()["facts"][0]["detail_from"] == "2024-04-01"
    today(dt.date(2030, 1, 1))
    aged.wh.run()
    assert aged.wh.sql("select id from core.sales").fetchall() == [(4,)]  # the latest period may not be complete
    assert aged.amounts() == [(15,)]


def test_a_question_that_needs_the_detail_says_from_when(aged):
    for options in (
        {"by": "date"},
        {"where": "date >= '2024-01-15'"},
        {"aggregates": False},
        {"measure": "sizes"},
        {"where": "amount > 1"},
    ):
        with pytest.raises(DataError, match="from 2024-04-01 on"):
            aged.amounts(**options)
    assert aged.amounts(where=["amount > 1", "date >= '2024-04-01'"]) == [(12,)]


@pytest.mark.parametrize(
    "rows",
    [[(5, "2024-01-06", "a", 16)], [(1, "2024-01-05", "a", 16)], [(1, "2024-08-06", "a", 1)]],
    ids=["late", "corrected", "moved"],
)
def test_a_change_to_an_aged_period_stops_the_run(aged, rows):
    aged.sales(2, [*rows, (6, "2024-08-07", "a", 32)])
    with pytest.raises(DataError, match=r"sales_2\.csv has 1 row"):
        aged.wh.run()
    aged.edit("etl/s.yml", "retain:", "late_rows: skip\n    retain:")
    assert "left out 1 late row" in " ".join(aged.wh.run().notes)
    assert aged.amounts() == [(47,)]


def test_a_file_may_grow_but_not_take_aged_rows_back(aged):
    aged.sales(1, [*OLD, (5, "2024-08-06", "a", 16)])
    aged.wh.run()
    aged.sales(1, OLD[1:])
    with pytest.raises(DataError, match="would take back 1 row"):
        aged.wh.run()
    assert aged.amounts() == [(31,)]


def test_old_periods_are_guarded_and_carried(aged):
    aged.edit("etl/s.yml", "amount: sum", "amount: sum\n      most: {aggregate: max, column: amount}")
    aged.edit("marts/m/mart.yml", "  monthly:", "  added: {from: sales, by: year, measures: amount}\n  renamed:")
    with pytest.raises(UsageError, match="one begins on 2024-04-01"):
        aged.wh.run()
    aged.edit("marts/m/mart.yml", "by: year", "by: quarter")
    aged.wh.run()
    assert aged.amounts(by="month")[0] == (2024, 1, 1)
    assert aged.wh.sql("select amount from m.added").fetchall() == [(3,), (4,), (8,)]
    with pytest.raises(DataError, match="from 2024-04-01 on"):
        aged.amounts(measure="most")

    for file, old, new in (("marts/m/mart.yml", "month, store", "month"), ("etl/s.yml", "amount * 2", "amount * 3")):
        aged.edit(file, old, new)
        for dry_run in (True, False):
            with pytest.raises(DataError, match=r"m\.renamed would lose the only figures from before 2024-04-01"):
                aged.wh.run(dry_run=dry_run)
        aged.wh.run(select="m.renamed", unreadable="drop")
    assert aged.amounts(by="month")[0] == (2024, 1, 1)
    with pytest.raises(DataError, match="no aggregate holds"):
        aged.amounts(measure="double")


def test_without_retain_the_summaries_stay_until_the_files_are_read_again(aged):
    aged.edit("etl/s.yml", "retain: 3 months", "")
    aged.wh.run(full_refresh=True)
    assert (aged.amounts(), len(aged.wh.sql("from core.sales"))) == ([(15,)], 2)
    aged.wh.run(full_refresh=True, unreadable="drop")
    assert (aged.amounts(), len(aged.wh.sql("from core.sales"))) == ([(15,)], 4)


def test_an_erased_member_leaves_the_old_periods(aged):
    aged.wh.erase("store", "b")
    assert aged.amounts(by=["store", "region"]) == [("a", "North", 13), (None, None, 2)]


def test_a_file_may_grow_after_a_column_is_added(aged):
    aged.edit("etl/s.yml", "amount: integer", "amount: integer, tax: {type: integer, sql: amount // 2}")
    aged.edit("etl/s.yml", "amount: sum", "amount: sum\n      tax: sum")
    aged.sales(1, [*OLD, (5, "2024-08-06", "a", 16)])
    aged.wh.run()
    assert aged.amounts() == [(31,)]


def test_a_file_may_grow_after_an_erasure(aged):
    aged.wh.erase("store", "b")
    aged.sales(1, [*OLD, (5, "2024-08-06", "a", 16)])
    aged.wh.run(select="core")
    assert aged.amounts() == [(31,)]
    aged.sales(2, [(2, "2024-02-05", "b", 3)])
    with pytest.raises(DataError, match="would add to or correct"):
        aged.wh.run()


@pytest.mark.parametrize("column", ["{type: integer, from: id}", "{type: integer, sql: id * 100}"])
def test_old_periods_are_not_added_to_a_column_that_means_something_else(aged, column):
    aged.edit("etl/s.yml", "amount: integer", "amount: {type: integer, from: [total, amount]}")
    aged.wh.run()
    aged.edit("etl/s.yml", "{type: integer, from: [total, amount]}", column)
    with pytest.raises(DataError, match="would lose the only figures"):
        aged.wh.run()


@pytest.mark.parametrize(
    "option", [{"rolling": 7}, {"change": True}, {"to_date": "month"}, {"to_date": "year"}, {"versus": "year"}]
)
def test_the_date_from_which_a_question_that_looks_back_is_answered(tmp_path, today, option):
    both = aged, whole = Project(tmp_path / "a", "retain: 3 months"), Project(tmp_path / "w", "")
    for project in both:
        project.sales(1, [(day, dt.date(2024, 1, 1) + dt.timedelta(day), "a", day) for day in range(500)])
        project.wh.run()
    with pytest.raises(DataError, match="can be answered from") as refusal:
        aged.amounts(by="date", **option)
    advised = {"by": "date", "where": str(refusal.value).split('"')[-2], **option}
    assert aged.amounts(**advised) == whole.amounts(**advised) != []


@pytest.mark.parametrize("key", ["key: id,", ""])
@pytest.mark.parametrize(("before", "after", "total"), [("sales", "[sales, web]", 31), ("[sales, web]", "sales", 15)])
def test_old_periods_neither_gain_nor_lose_a_source(tmp_path, today, before, after, total, key):
    project = Project(tmp_path, "retain: 3 months")
    web = f"web: {{path: data/web.csv, {key} columns: {{id: integer, sold: date, store_id: text, amount: integer}}}}\n"
    project.edit("etl/s.yml", "  stores:", f"  {web}  stores:")
    project.edit("etl/s.yml", "from: sales", f"from: {before}")
    project.write("data/web.csv", "id,sold,store_id,amount\n9,2024-01-09,a,16\n")
    project.sales(1, OLD)
    project.wh.run()
    project.edit("etl/s.yml", f"from: {before}", f"from: {after}")
    with pytest.raises(DataError, match="before 2024-04-01"):
        project.wh.run()
    project.wh.run(full_refresh=True, unreadable="drop")
    assert project.amounts() == [(total,)]


def test_a_real_repeat_of_an_aged_day_is_late(tmp_path, today):
    project = Project(tmp_path, "retain: 3 months")
    project.edit("etl/s.yml", "grain: id", "")
    project.edit("etl/s.yml", "on_change:", "overlap: keep, on_change:")
    for rows in (OLD, [*OLD, (5, "2024-08-06", "a", 16)]):
        project.sales(1, rows)
        project.wh.run()
    project.sales(2, OLD[:1])
    with pytest.raises(DataError, match="would add to or correct"):
        project.wh.run()


def test_a_former_value_of_an_erased_member_leaves_the_old_periods(tmp_path, today):
    project = Project(tmp_path, "retain: 3 months")
    project.edit("marts/m/mart.yml", "month, store", "month, region")
    project.edit("etl/s.yml", "data/stores.csv", "data/stores*.csv")
    project.sales(1, OLD)
    project.wh.run()
    project.write("data/stores_2.csv", "store_id,region\nb,West\n")
    project.wh.run()
    project.wh.erase("store", "b")
    assert project.amounts(by="region") == [("North", 13), (None, 2)]


def test_the_file_shrinks(tmp_path, today):
    project, draw = Project(tmp_path, ""), random.Random(0)
    project.edit("etl/s.yml", "grain: id", "")
    project.sales(1, [(draw.getrandbits(60), "2024-01-05", "a", draw.getrandbits(30)) for _ in range(150_000)] + OLD)
    project.wh.run()
    size = project.wh.database.stat().st_size
    project.edit("etl/s.yml", "time: sold", "time: sold\n    retain: 3 months")
    (tmp_path / "data/sales_1.csv").unlink()
    project.wh.run()
    assert project.wh.database.stat().st_size < size - 1_000_000


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("marts/m/mart.yml", AGGREGATES, "", "no aggregate would hold"),
        ("marts/m/mart.yml", "by: quarter", "by: store", "needs a period"),
        ("etl/s.yml", "from: stores", "from: sales, attributes: []", "could not be deleted"),
        ("etl/s.yml", "3 months", "a while", "retain"),
    ],
)
def test_mistakes(tmp_path, today, file, old, new, message):
    project = Project(tmp_path, "retain: 3 months")
    project.sales(1, OLD)
    project.edit(file, old, new)
    with pytest.raises(UsageError, match=message):
        project.wh.run()
