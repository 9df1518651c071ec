"""Which aggregate answers, and that each stays equal to its fact."""

import datetime as dt
import re

import pytest

from warehouse.errors import UsageError
from warehouse.serve.cube.aggregate_table import AggregateTable

GRAINS = [
    ("sales", {"by": ["month", "store", "category"]}),
    ("sales", {"by": ["year", "department"], "measure": ["baskets", "price"]}),
    ("sales", {"by": ['the "way"', "store"], "measure": ["amount", "mean", "most", "lines"]}),
    ("sales", {"by": "date", "measure": ["amount", "quantity", "lines"]}),
    ("stock", {"by": ["month", "department"]}),
    ("stock", {"by": ["year", "shop", "product_name"]}),
]


def read_by(wh, fact, **options):
    return set(re.findall(r'"olap"\."(\w+)"', wh.cube_sql(fact, **options)))


def assert_fresh(wh):
    for fact, options in GRAINS:
        assert read_by(wh, fact, **options)
        assert wh.cube(fact, **options).fetchall() == wh.cube(fact, aggregates=False, **options).fetchall()


@pytest.fixture
def rebuilt(monkeypatch):
    """The aggregates that are added up from their whole fact."""
    names, full_refresh = [], AggregateTable.full_refresh
    monkeypatch.setattr(
        AggregateTable, "full_refresh", lambda self: names.append(self.table.last) or full_refresh(self)
    )
    return names


@pytest.mark.parametrize(
    ("fact", "options", "aggregate"),
    [
        ("sales", {"measure": "price", "by": "year"}, "yearly"),
        ("sales", {"measure": "mean", "by": ["quarter", "store_region_name"], "subtotals": True}, "monthly"),
        ("sales", {"measure": "amount", "by": "iso_week"}, "daily"),
        ("sales", {"measure": "least", "by": "iso_week"}, None),
        ("sales", {"measure": "amount", "by": "year", "where": "amount > 0"}, None),
        ("sales", {"measure": "amount", "where": "random() < 0.5"}, None),
        ("sales", {"measure": "amount", "by": "shipped_year"}, None),
        ("sales", {"measure": "baskets", "by": ["year", "department"]}, "yearly"),
        ("sales", {"measure": "baskets", "by": "year", "where": "department = 'Bakery'"}, "yearly"),
        ("sales", {"measure": "baskets", "by": "year", "where": "department=Bakery,Produce"}, None),
        ("sales", {"measure": "baskets", "by": ["year", "department"], "subtotals": True}, None),
        ("sales", {"measure": "baskets", "by": ["month", "category"], "where": "store_id = '1'"}, "monthly"),
        ("sales", {"measure": "baskets", "by": ["month", "category"], "where": "store_id = 1"}, None),
        ("sales", {"measure": "stores"}, "ways"),
        ("stock", {"measure": "on_hand", "by": "month"}, "stock_by_department"),
        ("stock", {"measure": "on_hand", "by": "year"}, "stock_by_product"),
        ("stock", {"measure": "listed", "by": "year"}, "stock_by_department"),
        ("stock", {"measure": "on_hand", "by": "month", "where": "month = 1 or department = 'Bakery'"}, None),
    ],
)
def test_the_smallest_aggregate_that_gives_the_same_answer_is_read(cubes, fact, options, aggregate):
    assert read_by(cubes, fact, **options) == ({aggregate} if aggregate else set())


def test_new_corrected_and_unloaded_rows_are_refreshed_in_place(shop, rebuilt):
    shop.sales(2, range(400, 440), dt.date(2025, 4, 10), days=30)
    shop.stock(2, dt.date(2025, 4, 15), weeks=4)
    shop.wh.run()
    assert_fresh(shop.wh)
    assert rebuilt == []

    shop.sales(3, range(0, 400, 40), dt.date(2026, 1, 1), days=3)  # these leave the periods they were in
    shop.stock(3, dt.date(2024, 12, 31), weeks=1)
    shop.wh.run()
    assert_fresh(shop.wh)
    shop.wh.unload("data/sales_3.csv")
    assert_fresh(shop.wh)
    assert rebuilt == ["ways", "ways"]  # it has no periods


def test_a_stale_aggregate_is_never_read_and_then_catches_up(shop):
    shop.sales(2, range(400, 410))
    shop.wh.run(select="core")
    assert not read_by(shop.wh, "sales", measure="lines")
    assert shop.wh.cube("sales", measure="lines").fetchall() == [(410,)]
    assert read_by(shop.wh, "stock")

    shop.sales(3, range(410, 420))
    shop.wh.run()
    assert_fresh(shop.wh)


def test_aggregates_follow_dimensions_and_measures(shop):
    shop.products(2, "a Apple Tinned Pantry 2024-11-15")
    shop.edit("data/regions.csv", "South", "Coast")
    shop.wh.run()
    assert_fresh(shop.wh)
    regions = shop.wh.cube("sales", measure="lines", by="store_region_name").fetchall()
    assert [row[0] for row in regions] == ["Coast", "North", None]

    shop.edit("etl/shop.yml", "most: {aggregate: max, column: amount}", "most: {aggregate: max, column: quantity}")
    shop.wh.run()
    assert_fresh(shop.wh)


@pytest.mark.parametrize(
    ("file", "old", "new", "showing_it"),
    [
        ("regions", "South", "Coast", {"monthly", "ways", "stock_by_product"}),
        ("stores", "1,Oslo,s", "1,Oslo,n", {"monthly", "ways", "stock_by_product"}),
        ("products_1", "Eclair", "Tart", {"stock_by_product"}),
    ],
)
def test_only_aggregates_that_show_an_altered_attribute_start_again(shop, rebuilt, file, old, new, showing_it):
    shop.edit(f"data/{file}.csv", old, new)
    shop.wh.run()
    assert set(rebuilt) == showing_it
    assert_fresh(shop.wh)
    by_region = {"measure": "amount", "by": "store_region_name"}
    assert (
        shop.wh.cube("sales", **by_region).fetchall() == shop.wh.cube("sales", aggregates=False, **by_region).fetchall()
    )


def test_a_bad_declaration_names_its_line(shop):
    shop.edit("marts/olap/mart.yml", "[year, product_department]", "[year, product_departmnt]")
    with pytest.raises(UsageError, match=r'mart.yml, line 4: by: .* Did you mean "product_department"'):
        shop.wh.run()


def test_facts_without_dimensions_measures_or_rows(wh, write):
    write("data/a_1.csv", "select,date,n\n")
    write(
        "etl/a.yml",
        """
        sources:
          a: {path: data/a_*.csv, columns: {select: text, date: date, n: double}}
        facts:
          bare: {from: a}
          coarse: {from: a, grain: date, time: date, aggregate: true, measures: {n: sum}}
        """,
    )
    write("marts/olap/mart.yml", "aggregates: {total: {from: bare, by: []}, days: {from: coarse, by: date}}")
    wh.run()
    assert wh.cube("bare").fetchall() == [(0,)]

    write("data/a_2.csv", "select,date,n\nx,2024-02-29,1\ny,2024-02-29,2\nx,2024-03-01,4\n")
    wh.run()
    assert (read_by(wh, "bare"), wh.cube("bare").fetchall()) == ({"total"}, [(3,)])
    assert wh.cube("bare", by="select").fetchall() == [("x", 2), ("y", 1)]
    assert wh.cube("coarse", measure="row_count").fetchall() == [(3,)]
    assert read_by(wh, "coarse", by="date", change=True) == {"days"}
    assert wh.cube("coarse", by="date", change=True).fetchall()[1] == (dt.date(2024, 3, 1), 4, 3, 1, 1 / 3)
    with pytest.raises(UsageError, match="needs a time"):
        wh.cube("bare", measure="last(n)")
