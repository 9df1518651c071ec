"""A cube query from an aggregate, beside the same query from the fact. The warehouse is already open."""

from functools import partial

import duckdb

from benchmarks.data import WORK
from benchmarks.runner import Case
from warehouse import Warehouse

ETL = """
sources:
  sales:
    path: data/sales.csv
    columns: {product_id: integer, store_id: integer, sold_on: date, quantity: integer, amount: "decimal(12,2)"}
  products:
    path: data/products.csv
    columns: {product_id: integer, category: text, department: text}
  stores:
    path: data/stores.csv
    columns: {store_id: integer, region: text}
dimensions:
  product: {from: products, key: product_id, hierarchy: [department, category]}
  store: {from: stores, key: store_id}
facts:
  sales:
    from: sales
    time: sold_on
    dimensions: {product: product_id, store: store_id}
    measures: {quantity: sum, amount: sum, price: {aggregate: ratio, column: amount, per: quantity}}
"""
MART = "aggregates: {monthly: {from: sales, by: [month, region, category]}}"
EXPORTS = {
    "products": "select i product_id, 'c' || i % 100 category, 'd' || i % 20 department from range(50000) t(i)",
    "stores": "select i as store_id, 'r' || i % 8 as region from range(400) t(i)",
    "sales": """
        select hash(i) % 50000 as product_id, hash(i, 1) % 400 as store_id,
            date '2024-01-01' + cast(i * 731 // {rows} as integer) as sold_on, 1 + hash(i, 2) % 5 as quantity,
            cast(hash(i, 3) % 5000 / 100 as decimal(12, 2)) as amount
        from range({rows}) t(i)""",
}
PLAIN = """
    select product_department, date_year, date_quarter, sum(quantity), sum(amount), sum(amount) / sum(quantity)
    from core.sales group by all order by all"""


def folder(rows):
    return WORK / f"cube_{rows}"


def prepare(rows):
    for name, text in {"etl/sales.yml": ETL, "marts/olap/mart.yml": MART}.items():
        (folder(rows) / name).parent.mkdir(parents=True, exist_ok=True)
        (folder(rows) / name).write_text(text)
    (folder(rows) / "data").mkdir(exist_ok=True)
    for name, query in EXPORTS.items():
        if not (path := folder(rows) / "data" / f"{name}.csv").exists():
            duckdb.sql(query.format(rows=rows)).write_csv(str(path))
    Warehouse(folder(rows)).run()


def opened(rows):
    warehouse = Warehouse(folder(rows))
    warehouse.cube("sales", by="region").fetchall()
    return warehouse


def cube(rows, aggregates, clock):
    warehouse = opened(rows)
    with clock:
        return warehouse.cube("sales", by=["department", "quarter"], aggregates=aggregates).fetchall()


def plain(rows, clock):
    warehouse = opened(rows)
    with clock:
        return warehouse.sql(PLAIN).fetchall()


CASES = [
    Case(
        f"cube by department and quarter, {rows / 1e6:g}M-row fact",
        partial(cube, rows, True),
        {"cube from the fact": partial(cube, rows, False), "SQL on the wide view": partial(plain, rows)},
        target=target,
        prepare=partial(prepare, rows),
        large=bool(target),
    )
    for rows, target in ((1_500_000, ""), (15_000_000, "20×"))
]
