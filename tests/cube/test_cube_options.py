"""Hierarchies, filters and presentation, each against plain SQL."""

import shutil

import pytest

from warehouse import Warehouse
from warehouse.errors import UsageError


def same(cubes, relation, query):
    found, expected = relation.fetchall(), cubes.sql(query).fetchall()
    assert expected
    assert found == [pytest.approx(row) for row in expected]


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({"by": "category"}, "product_department product_category"),
        ({"by": "Product.Category", "flat": True}, "product_category"),
        ({"by": ["store", "shipped.month"]}, "store_id shipped_year shipped_month"),
        ({"drill_down": "product"}, "product_department"),
        ({"drill_down": ["date", "date", "date"]}, "date_year date_quarter date_month"),
        ({"drill_down": "product", "where": "department=Bakery"}, "product_department product_category"),
        ({"by": ["year", "city"], "drill_down": "date"}, "date_year date_quarter store_city"),
        ({"by": ["product_name", "city"], "roll_up": "product"}, "product_department product_category store_city"),
        ({"by": "month", "roll_up": ["date", "date"]}, "date_year"),
        ({"by": "year", "roll_up": "date"}, ""),
    ],
)
def test_levels(cubes, options, columns):
    assert cubes.cube("sales", measure="amount", **options).columns == [*columns.split(), "amount"]


def test_a_name_under_two_parents_is_two_members(cubes):
    rows = cubes.cube("sales", measure="lines", by="category", where="category=Fresh").fetchall()
    assert [row[:2] for row in rows] == [("Bakery", "Fresh"), ("Produce", "Fresh")]


@pytest.mark.parametrize(
    ("where", "condition"),
    [
        ("store_id=01", "store_id = '01'"),
        ("quantity=0,2", "quantity in (0, 2)"),
        ("quantity=1+1", "quantity = 2"),
        ("quantity=1.5,1", "quantity = 1"),
        ("city=Oslo,null", "true"),
        ("date=shipped_on", "date = shipped_on"),
        ({"year": [2024, 2025], "city": None}, "sold_at is not null and store_city is null"),
        (["region_id=n", "year > 2024;"], "store_region_name = 'North' and date_year = 2025"),
        (
            "(year between 2000 and 2024 and case when id > 1 and id < 99 then true end)",
            "date_year = 2024 and id between 2 and 98",
        ),
        ("not year = 2024 and month = 1 or product.name = 'Cake' -- c", "date_month = 1 or product_name = 'Cake'"),
        ("exists (from core.dim_store as s where s.city = store_city)", "store_city is not null"),
    ],
)
def test_conditions(cubes, where, condition):
    same(cubes, cubes.cube("sales", measure="lines", where=where), f"select count(*) from core.sales where {condition}")


def test_a_condition_over_several_lines_is_sql(cubes):
    cube = cubes.cube("sales", measure="lines", where="quantity=1\n+1")
    same(cubes, cube, "select count(*) from core.sales where quantity = 2")


def test_measures_that_are_not_declared(cubes):
    measures = ["count", "count(distinct city)", "latest=max(basket)", "amount/baskets", "avg(quantity)", "quantity"]
    cube = cubes.cube("sales", measure=measures, by="quantity")
    assert " ".join(cube.columns) == (
        "quantity count count_distinct_store_city latest amount_per_baskets avg_quantity quantity_2"
    )
    values = "count(*), count(distinct store_city), max(basket), sum(amount) / count(distinct basket), avg(quantity)"
    same(cubes, cube, f"select quantity, {values}, sum(quantity) from core.sales group by 1 order by 1")


def test_subtotals_follow_their_rows_and_are_told_from_unknown_members(cubes):
    rows = cubes.cube("sales", measure="lines", by="category", where="product_id=b,c,z", subtotals=True).fetchall()
    assert [(department, category, level) for department, category, _, level in rows] == [
        ("Bakery", "Fresh", 0),
        ("Bakery", "Sweet", 0),
        ("Bakery", None, 1),
        ("Produce", "Frozen", 0),
        ("Produce", None, 1),
        (None, None, 0),
        (None, None, 1),
        (None, None, 2),
    ]


def test_months_come_in_calendar_order(cubes):
    rows = cubes.cube("sales", by="month_name", where="year=2024").fetchall()
    assert [row[0] for row in rows] == ["October", "November", "December"]


def test_shares_are_of_the_total_before_the_top_is_cut(cubes):
    cube = cubes.cube("sales", measure=["amount", "baskets", "mean"], by="product_id", share=True, top=3)
    assert cube.columns == ["product_id", "amount", "amount_share", "baskets", "baskets_share", "mean"]
    query = """
        select product_id, sum(amount), sum(amount) / (select sum(amount) from core.sales), count(distinct basket),
            count(distinct basket) / (select count(distinct basket) from core.sales), avg(amount)
        from core.sales group by 1 order by 2 desc limit 3"""
    same(cubes, cube, query)


def test_shares_of_stock_are_within_each_period(cubes):
    cube = cubes.cube("stock", measure="on_hand", by=["year", "shop"], share=True)
    assert [total for (total,) in cube.sum("on_hand_share", "date_year").fetchall()] == pytest.approx([1, 1])


def test_top_within_groups(cubes):
    query = """
        select date_year, product_id, count(*) as n from core.sales group by 1, 2
        qualify row_number() over (partition by date_year order by n desc, product_id) <= 2 order by 1, n desc, 2"""
    same(cubes, cubes.cube("sales", measure="lines", by="product_id", top=2, within="year"), query)


def test_top_leaves_totals_whole(cubes):
    rows = cubes.cube("sales", measure="lines", by="product_id", top=2, subtotals=True).fetchall()
    assert (len(rows), rows[-1]) == (3, (None, 400, 1))


def test_change_goes_by_the_calendar_and_reaches_before_the_slice(cubes):
    cube = cubes.cube("sales", measure="amount", by=["city", "month"], where="year = 2025 and id > 9", change=True)
    assert cube.columns[3:] == ["amount", "amount_prior", "amount_change", "amount_growth"]
    query = """
        with m as (
            select store_city c, date_trunc('month', date) m, sum(amount) a from core.sales where id > 9 group by all)
        select m.c, year(m.m), month(m.m), m.a, p.a, m.a - p.a, (m.a - p.a) / abs(p.a)
        from m left join m as p on p.c is not distinct from m.c and p.m = m.m - interval 1 month
        where year(m.m) = 2025 order by 1, 2, 3"""
    same(cubes, cube, query)
    assert [(row[2], row[4] is not None) for row in cube.fetchall()[:3]] == [(1, True), (3, False), (4, True)]


@pytest.mark.parametrize("period", ["iso_week", "quarter", "year"])
def test_periods_follow_each_other_across_new_year(cubes, period):
    cube = cubes.cube("stock", measure="count", by=period, change=True).select('"count", count_prior')
    counts, priors = zip(*cube.fetchall(), strict=True)
    assert priors == (None, *counts[:-1])


def test_pivot_with_totals(cubes):
    cube = cubes.cube("sales", measure="baskets", by="department", pivot='the "way"', subtotals=True)
    assert cube.columns == ["product_department", "Web", "web_2", "NULL", "total", "rolled_up"]
    way = '"the ""way"""'
    cells = ", ".join(f"count(distinct basket) filter ({way} {test})" for test in ("= 'Web'", "= 'web'", "is null"))
    query = f"""
        select product_department, {cells}, count(distinct basket), grouping(product_department) as g
        from core.sales group by rollup (product_department) order by g, 1"""
    same(cubes, cube, query)


def test_pivot_ranks_whole_rows(cubes):
    cube = cubes.cube("sales", measure="amount", by="product_id", pivot="month", where="month=1,12", top=2)
    assert cube.columns == ["product_id", "2024_12", "2025_1"]
    query = """
        select product_id, sum(amount) filter (date_month = 12), sum(amount) filter (date_month = 1)
        from core.sales where date_month in (1, 12) group by 1 order by sum(amount) desc limit 2"""
    same(cubes, cube, query)


def test_pivot_of_nothing(cubes):
    assert cubes.cube("sales", by="city", pivot="year", where="year=1999").fetchall() == []


def test_drilling_across_finds_a_dimension_in_another_role(cubes):
    cube = cubes.cube(["sales", "stock"], measure=["lines", "stock.count"], by="store", where="store_city=Oslo,null")
    query = """
        select store_id, coalesce(a.n, 0), coalesce(b.n, 0)
        from (select store_id, count(*) n from core.sales group by 1) a
        full join (select shop as store_id, count(*) n from core.stock group by 1) b using (store_id) order by 1"""
    same(cubes, cube, query)


@pytest.mark.parametrize(
    ("facts", "options", "message"),
    [
        ("sale", {}, 'Did you mean "sales"'),
        ("sales", {"measure": "amont"}, 'Did you mean "amount"'),
        ("sales", {"measure": "id"}, r"sum\(id\)"),
        ("sales", {"measure": "sum(basket)"}, "does not add up"),
        ("sales", {"measure": "2 + 2"}, "names no measure"),
        ("sales", {"by": "name"}, "product_name or store_region_name"),
        ("sales", {"where": "city = Bergen"}, "single quotes"),
        ("sales", {"where": "1; select 2"}, "one piece of SQL"),
        ("sales", {"by": "city", "change": True}, "needs a period"),
        ("sales", {"measure": "mean", "share": True}, "no share"),
        ("sales", {"by": "product_name", "drill_down": "product"}, "lowest level"),
        ("sales", {"roll_up": "product"}, "no level to go up from"),
        ("sales", {"drill_down": "store"}, "no hierarchy"),
        ("sales", {"within": "year"}, "needs `top`"),
        ("sales", {"top": 0}, "top"),
        ("sales", {"subtotal": True}, 'Did you mean "subtotals"'),
        (["sales", "stock"], {"by": "basket"}, 'stock does not share "basket"'),
        (["sales", "stock"], {"where": "shipped_year=2024"}, 'stock does not share "shipped_year"'),
        (["sales", "stock"], {"measure": "count"}, "sales.count or stock.count"),
    ],
)
def test_refusals(cubes, facts, options, message):
    with pytest.raises(UsageError, match=message):
        cubes.cube(facts, **options)


def test_command_line_and_its_sql_in_the_stock_shell(cubes, cli, shell):
    command = ["cube", "sales,stock", "--project", cubes.directory, "--measure", "lines,on_hand", "--by", "department"]
    command += ["--where", "year=2025", "--pivot", "quarter", "--subtotals"]
    rows = cli(*command, "--format", "json").json()
    assert len(rows) == 4
    assert rows == shell(cli(*command, "--show-sql").out, cubes.database)
    refused = cli(*command, "--drill-down", "prodct")
    assert (refused.status, refused.err.split(":")[0]) == (2, "--drill-down")


def test_the_file_is_all_it_needs(cubes, tmp_path):
    with pytest.raises(UsageError, match="Nothing is published"):
        Warehouse(tmp_path).cube("sales")
    shutil.copy(cubes.database, tmp_path)
    assert Warehouse(tmp_path).cube("sales", measure="lines").fetchall() == [(400,)]
