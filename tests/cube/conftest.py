import csv
import datetime as dt
import random
import shutil

import pytest

from warehouse import Warehouse

ETL = """
sources:
  sales:
    path: data/sales*.csv
    columns:
      {id: integer, basket: text, product_id: text, store_id: text, sold_at: timestamp, shipped_on: date,
       quantity: integer, amount: "decimal(12,2)", 'the "way"': {type: text, from: way}}
  stock:
    path: data/stock*.csv
    columns: {day: date, shop: text, product_id: text, on_hand: integer}
  products:
    path: data/products*.csv
    columns: {product_id: text, name: text, category: text, department: text, since: date}
  stores:
    path: data/stores.csv
    columns: {store_id: text, city: text, region_id: text}
  regions:
    path: data/regions.csv
    columns: {region_id: text, name: text}
dimensions:
  product: {from: products, key: product_id, history: true, effective: since, hierarchy: [department, category, name]}
  store: {from: stores, key: store_id, dimensions: {region: region_id}}
  region: {from: regions, key: region_id}
facts:
  sales:
    from: sales
    grain: id
    time: sold_at
    dimensions: {product: product_id, store: store_id, shipped: {dimension: date, columns: shipped_on}}
    measures:
      quantity: sum
      amount: sum
      lines: count
      priced: {aggregate: count, column: amount}
      baskets: {aggregate: count_distinct, column: basket}
      stores: {aggregate: count_distinct, column: store_id}
      mean: {aggregate: avg, column: amount}
      least: {aggregate: min, column: amount}
      most: {aggregate: max, column: amount}
      price: {aggregate: ratio, column: amount, per: quantity}
  stock:
    from: stock
    grain: [day, shop, product_id]
    time: day
    dimensions: {product: product_id, outlet: {dimension: store, columns: shop}}
    measures:
      on_hand: last
      opening: {aggregate: first, column: on_hand}
      listed: {aggregate: last, column: on_hand, snapshot: true}
"""
MART = """
aggregates:
  monthly: {from: core.sales, by: [month, store, product_category]}
  yearly: {from: sales, by: [year, product_department]}
  ways: {from: sales, by: ['the "way"', store_id], measures: [amount, mean, most]}
  daily: {from: sales, by: [date], measures: [amount, quantity]}
  stock_by_department: {from: stock, by: [month, product_department]}
  stock_by_product: {from: stock, by: [month, shop, product]}
"""


class Shop:
    """Two facts with all that goes wrong: NULLs, gaps, unknown members, a product that moves, a name used twice."""

    def __init__(self, folder):
        self.folder, self.wh, self.random = folder, Warehouse(folder), random.Random(0)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def export(self, name, header, rows):
        with (self.folder / "data" / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header.split(), *rows])

    def sales(self, number, ids, first=dt.date(2024, 10, 1), days=200):
        pick = self.random.choice
        rows = []
        for each in ids:
            day = first + dt.timedelta(self.random.randrange(days))
            day = day.replace(month=1) if day.month == 2 else day  # February has no sales
            sold_at = None if each % 41 == 0 else f"{day} {pick(['09', '17'])}:00:00"
            keys = [f"b{self.random.randrange(60)}", pick([*"abcdez", None]), pick(["01", "1", "3", None])]
            amount = pick([None, *(f"{self.random.uniform(-5, 50):.2f}" for _ in range(9))])
            rows.append([each, *keys, sold_at, pick([day, None]), pick([0, 1, 2]), amount, pick(["web", "Web", None])])
        self.export(f"sales_{number}", "id basket product_id store_id sold_at shipped_on quantity amount way", rows)

    def stock(self, number, first=dt.date(2024, 10, 1), weeks=28):
        rows = [
            [first + dt.timedelta(weeks=week), shop, product, self.random.choice([None, *range(9)])]
            for week in range(weeks)
            for shop in ("01", "1", "9")
            for product in "abcd"
            if self.random.random() < 0.5
        ]
        self.export(f"stock_{number}", "day shop product_id on_hand", rows)

    def products(self, number, *rows):
        self.export(f"products_{number}", "product_id name category department since", map(str.split, rows))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("cube"))
    shop.write("etl/shop.yml", ETL)
    shop.write("marts/olap/mart.yml", MART)
    shop.write("data/stores.csv", "store_id,city,region_id\n01,Oslo,n\n1,Oslo,s\n3,,n\n")
    shop.write("data/regions.csv", "region_id,name\nn,North\ns,South\n")
    shop.products(
        1,
        "a Apple Fresh Produce 2024-01-01",
        "b Bread Fresh Bakery 2024-01-01",
        "c Cake Sweet Bakery 2024-01-01",
        "c Cake Frozen Produce 2024-12-12",
        "d Dates Dried Produce 2024-01-01",
        "e Eclair Sweet Bakery 2024-01-01",
    )
    shop.sales(1, range(400))
    shop.stock(1)
    shop.wh.run()
    return shop


@pytest.fixture(scope="session")
def cubes(built):
    """The warehouse, for tests that only read it."""
    return built.wh


@pytest.fixture
def shop(built, tmp_path):
    """A copy, for tests that change it."""
    return Shop(shutil.copytree(built.folder, tmp_path / "shop"))
