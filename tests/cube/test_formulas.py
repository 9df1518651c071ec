"""Measures that are expressions over a row, or formulas over other measures."""

import datetime as dt
import random

import pytest

from warehouse import UsageError, Warehouse

ETL = """
sources:
  sales: {path: data/sales*.csv, columns: {id: integer, day: date, product_id: text, quantity: integer}}
  products:
    path: data/products*.csv
    columns: {product_id: text, department: text, category: text, price: "decimal(9,2)", since: date}
  budget: {path: data/budget.csv, columns: {month: date, dept: text, category: text, budget: integer}}
dimensions:
  product: {from: products, key: product_id, history: true, effective: since, hierarchy: [department, category]}
  department: {key: dept}
facts:
  sales:
    from: sales
    grain: id
    time: day
    dimensions: {product: product_id}
    measures:
      quantity: sum
      revenue: {aggregate: sum, sql: quantity * product_price}
      cost: {aggregate: sum, sql: revenue * 0.5 + 1}
      dearest: {aggregate: max, sql: product_price}
      margin: {formula: (revenue - cost) / revenue}
      variance: {formula: revenue - budget}
  budget: {from: budget, time: month, dimensions: {department: dept}, measures: {budget: sum}}
"""
PRODUCTS = "product_id,department,category,price,since\n"
SALES = "id,day,product_id,quantity\n"


@pytest.fixture
def shop(wh, write):
    write("etl/shop.yml", ETL)
    write("marts/m/mart.yml", "aggregates: {monthly: {from: sales, by: [month, category]}}")
    write(
        "data/products_1.csv",
        PRODUCTS + "a,Fresh,Fruit,2,2024-01-01\na,Fresh,Fruit,3,2024-02-01\nb,Dry,Rice,0,2024-01-01",
    )
    write("data/sales_1.csv", SALES + "1,2024-01-31,a,10\n2,2024-02-01,a,10\n3,2024-02-01,b,1")
    write("data/budget.csv", "month,dept,category,budget\n2024-01-01,Fresh,Fruit,15\n2024-02-01,Toys,Dolls,7")
    wh.run()
    return wh


def rows(wh, facts, **options):
    return [
        tuple(float(each) if hasattr(each, "quantize") else each for each in row)
        for row in wh.cube(facts, **options).fetchall()
    ]


def test_revenue_is_at_the_price_in_force(shop):
    assert shop.cube("sales").columns == ["quantity", "revenue", "cost", "dearest", "margin"]
    assert rows(shop, "sales", measure=["revenue", "margin"], by="department") == [
        ("Dry", 0, None),
        ("Fresh", 50, 0.46),
    ]
    assert shop.sql("select sum(revenue)::int from core.sales").fetchall() == [(50,)]
    upstream = "select source_column from meta.lineage where table_name = 'sales' and column_name = 'cost' order by 1"
    assert shop.sql(upstream).fetchall()[-2:] == [("price",), ("quantity",)]
    formula = (
        "select source_table, source_column from meta.lineage where column_name = 'variance' and source_column > ''"
    )
    assert set(shop.sql(formula).fetchall()) == {("sales", "revenue"), ("budget", "budget")}


def test_a_budget_by_department_drills_across(shop, cli):
    expected = [("Dry", 0), ("Fresh", 35), ("Toys", -7)]
    assert rows(shop, "sales", measure="variance", by="department") == expected
    assert rows(shop, ["budget", "sales"], measure="v=revenue-budget", by="department") == expected
    assert rows(shop, ["sales", "budget"], measure="variance", where="department=Fresh", by="month") == [
        (2024, 1, 5),
        (2024, 2, 30),
    ]
    assert rows(shop, "sales", measure="variance", by="department", subtotals=True, share=True)[-1] == (None, 28, 1, 1)
    found = cli(
        "cube", "sales", "budget", "--measure", "r=round(sales.revenue / sum(budget), 1),budget", "--format=json"
    ).json()
    assert found == [{"r": 2.3, "budget": 22}]
    with pytest.raises(UsageError, match="does not share"):
        shop.cube(["sales", "budget"], by="product_id")


def test_an_aggregate_answers_as_the_fact_does(shop, write):
    draw, prices, sales = random.Random(0), {}, {}
    for number in range(2, 9):
        day = dt.date(2024, 3, 1) + dt.timedelta(draw.randrange(90))
        if number % 2:
            prices[day] = draw.randrange(1, 9)
            write(f"data/products_{number}.csv", PRODUCTS + f"a,Fresh,Fruit,{prices[day]},{day}")
        else:
            new = {
                draw.randrange(10, 16): (day - dt.timedelta(draw.randrange(20)), draw.randrange(5)) for _ in range(4)
            }
            write(f"data/sales_{number}.csv", SALES + "".join(f"{id},{day},a,{n}\n" for id, (day, n) in new.items()))
            sales |= new
        shop.run()
        for by in ([], "month", "department"):
            options = {"measure": ["revenue", "cost", "dearest", "margin", "variance"], "by": by}
            assert '"monthly"' in shop.cube_sql("sales", **options)
            assert rows(shop, "sales", **options) == rows(shop, "sales", aggregates=False, **options)
        in_force = {
            day: prices.get(max((each for each in prices if each <= day), default=None), 3) for day, _ in sales.values()
        }
        assert rows(shop, "sales", measure="revenue") == [(50 + sum(n * in_force[day] for day, n in sales.values()),)]
    before = rows(shop, "sales", measure="revenue")[0][0]
    write("etl/shop.yml", ETL.replace("quantity * product_price", "2 * quantity * product_price"))
    shop.run()
    assert rows(shop, "sales", measure="revenue") == [(2 * before,)]


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        ("{aggregate: sum, sql: quantity * prise}", "prise"),
        ("{aggregate: sum, sql: sum(quantity)}", "use `formula`"),
        ("{aggregate: sum, sql: current_date - day}", "its own row alone"),
        ("{aggregate: sum, sql: (select 1)}", "its own row alone"),
        ("{sql: quantity}", "how it adds up"),
        ("{formula: revenue - cots}", 'Did you mean "cost"'),
        ("{formula: product_price * 2}", "Say how the column adds up"),
        ("{formula: bad + 1}", "use each other"),
        ("{aggregate: sum, sql: product_category}", "does not add up"),
        ("{formula: cost + 'x'}", "x"),
        ("{formula: rond(cost)}", "rond"),
    ],
)
def test_mistakes_stop_the_run(shop, write, tmp_path, measure, message):
    write("etl/shop.yml", ETL.replace("      margin:", f"      bad: {measure}\n      margin:"))
    with pytest.raises(UsageError, match=f"(?s)line 21: .*{message}"):
        Warehouse(tmp_path).run()


def test_a_price_behind_a_snowflake_would_restate_the_past(shop, write):
    item = """  item:
    from: products
    key: product_id
    attributes: []
    dimensions: {listed: {dimension: product, columns: product_id}}
facts:"""
    declared = ETL.replace("{product: product_id}", "{item: product_id}").replace("product_price", "item_listed_price")
    write("etl/shop.yml", declared.replace("facts:", item))
    with pytest.raises(UsageError, match="item_listed_price is today's value"):
        shop.run()
