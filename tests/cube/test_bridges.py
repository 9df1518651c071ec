"""Many-to-many and parent-child dimensions, and hierarchies that span a snowflake."""

import random

import duckdb
import pytest

from warehouse import DataError, WarehouseError

BOOKS = """
sources:
  sales: {path: sales.csv, columns: {book_id: text, shop: text, amount: integer}}
  authors: {path: authors.csv, columns: {author_id: text, country: text}}
  wrote: {path: wrote.csv, columns: {book_id: text, author_id: text, share: integer}}
dimensions:
  book: {key: book_id}
  author: {from: authors, key: author_id}
facts:
  sales: {from: sales, dimensions: {book: book_id}, measures: {amount: sum}}
  wrote: {from: wrote, dimensions: {book: book_id, author: author_id}, bridge: %s}
"""
COUNTRIES = {"a": "NO", "b": "NO", "c": "SE", "d": "DK"}


def lines(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


@pytest.mark.parametrize("bridge", ["true", "{weight: share}", "{weight: 1}"])
def test_each_sale_counts_once_in_every_group_that_it_reaches(wh, write, bridge):
    draw = random.Random(1)
    wrote = {f"k{n}": {each: draw.randrange(1, 5) for each in draw.sample("abcd", n % 4)} for n in range(12)}
    sales = [(draw.choice(list(wrote)), draw.choice("xy"), draw.randrange(99)) for _ in range(60)]
    write("etl/books.yml", BOOKS % bridge)
    write("sales.csv", lines("book_id,shop,amount", sales))
    write("authors.csv", lines("author_id,country", COUNTRIES.items()))
    write(
        "wrote.csv", lines("book_id,author_id,share", [(book, *each) for book in wrote for each in wrote[book].items()])
    )
    wh.run()

    def total(counts):
        """Of the sales for whose shop and author `counts` is true."""
        found = 0
        for book, shop, amount in sales:
            shares = {author: share if "share" in bridge else 1 for author, share in wrote[book].items()} or {None: 1}
            part = sum(share for author, share in shares.items() if counts(shop, author)) / sum(shares.values())
            found += amount * (part > 0 if bridge == "true" else part)
        return pytest.approx(found)

    def cube(**options):
        return wh.cube("sales", **options).fetchall()

    for country, author, amount, rolled_up in cube(by=["country", "author"], subtotals=True):
        wanted = (country, author)[: 2 - rolled_up]
        assert amount == total(lambda _, each, wanted=wanted: (COUNTRIES.get(each), each)[: len(wanted)] == wanted)
    assert cube(where="country=NO,SE") == [(total(lambda _, each: each in ("a", "b", "c")),)]
    assert cube(where="author_id is null") == [(total(lambda _, each: each is None),)]
    assert cube(where="shop = 'x' or country = 'DK'") == [(total(lambda shop, each: shop == "x" or each == "d"),)]
    everything = sum(amount for *_, amount in sales)
    assert cube(measure=["amount", "count_distinct(author_id)"]) == [(everything, 4)]
    assert all(share == pytest.approx(amount / everything) for _, amount, share in cube(by="country", share=True))


def test_bad_weights_and_aggregates_stop_the_run(wh, write):
    write("sales.csv", "book_id,shop,amount\nk,x,1")
    write("authors.csv", "author_id,country\na,NO")
    write("wrote.csv", "book_id,author_id,share\nk,a,-1")
    write("marts/m/mart.yml", "aggregates: {t: {from: sales, by: author_country}}")
    for bridge, message in {
        "{weight: share}": "cannot be negative",
        "{weight: author_country}": "bridge.weight",
        "true": "several of author",
    }.items():
        write("etl/books.yml", BOOKS % bridge)
        with pytest.raises(WarehouseError, match=message):
            wh.run()


STAFF = """
sources:
  staff: {path: staff.csv, on_change: replace, columns: {id: integer, name: text, boss: integer}}
  sales: {path: sales.csv, columns: {id: integer, amount: integer}}
dimensions: {employee: {from: staff, key: id, parent: boss}}
facts: {sales: {from: sales, dimensions: {employee: id}, measures: {amount: sum}}}
"""


def test_a_tree_rolls_up_to_any_ancestor(wh, write):
    write("etl/staff.yml", STAFF)
    write("staff.csv", "id,name,boss\n1,Ann,1\n2,Bob,1\n3,Cy,2\n4,Di,2\n5,Ed,9\n")
    write("sales.csv", "id,amount\n1,1\n2,2\n3,4\n4,8\n5,16\n6,32\n,64\n")
    write("marts/m/below.sql", "select count(*) as n from core.employee_ancestors where ancestor_name = 'Ann'")
    wh.run()
    by_ancestor = wh.cube("sales", by="employee_ancestor", subtotals=True).fetchall()
    assert [row[:2] for row in by_ancestor] == [
        (1, 15),
        (2, 14),
        (3, 4),
        (4, 8),
        (5, 16),
        (6, 32),
        (9, 16),
        (None, 64),
        (None, 127),
    ]
    assert wh.cube("sales", by="name", where="employee_ancestor.name=Bob").fetchall() == [
        ("Bob", 2),
        ("Cy", 4),
        ("Di", 8),
    ]
    assert wh.cube("sales", by="employee_ancestor_name", where="distance=1").fetchall() == [
        ("Ann", 2),
        ("Bob", 12),
        (None, 16),
    ]
    assert wh.cube("sales", by="employee_ancestor", where="depth=2").fetchall() == [(2, 14), (5, 16)]
    assert wh.sql("from m.below").fetchall() == [(4,)]

    write("staff.csv", "id,name,boss\n1,Ann,2\n2,Bob,3\n3,Cy,4\n4,Di,2\n")
    with pytest.raises(DataError, match="their own ancestors: 2 → 3 → 4 → 2"):
        wh.run()


NORTHWIND = """
sources:
  lines:
    path: ${at}/order_details.csv
    columns: {order_id: integer, product_id: integer, quantity: integer, discount: "decimal(4,2)"}
  orders: {path: "${at}/orders.csv", key: order_id, columns: {order_id: integer, employee_id: integer}}
  products:
    path: ${at}/products.csv
    columns: {product_id: integer, product_name: text, category_id: integer, unit_price: "decimal(9,2)"}
  categories: {path: "${at}/categories.csv", columns: {category_id: integer, category_name: text}}
  employees: {path: "${at}/employees.csv", columns: {employee_id: integer, last_name: text, reports_to: integer}}
dimensions:
  category: {from: categories, key: category_id}
  product:
    from: products
    key: product_id
    dimensions: {category: category_id}
    hierarchy: [category.category_name, product_name]
  employee: {from: employees, key: employee_id, parent: reports_to}
facts:
  sales:
    from: order_lines
    dimensions: {product: product_id, employee: employee_id}
    measures: {revenue: {aggregate: sum, sql: quantity * product_unit_price * (1 - discount)}}
"""
INDEPENDENTLY = """
with recursive chain as (
    select employee_id, employee_id as manager from 'employees.csv'
    union all
    select chain.employee_id, reports_to from chain join 'employees.csv' as staff on staff.employee_id = manager
    where reports_to is not null
),
lines as (
    select employee_id, category_name, quantity * products.unit_price * (1 - discount) as revenue
    from 'order_details.csv'
    join 'orders.csv' using (order_id) join 'products.csv' using (product_id) join 'categories.csv' using (category_id)
)
"""


def test_northwind_by_category_and_by_manager(wh, write, datasets, monkeypatch):
    monkeypatch.setenv("at", str(datasets / "northwind"))
    monkeypatch.chdir(datasets / "northwind")
    write("etl/northwind.yml", NORTHWIND)
    write("etl/order_lines.sql", "from lines join orders using (order_id)")
    wh.run()
    for by, query in {
        "category_name": "select category_name, sum(revenue) from lines group by 1",
        "employee_ancestor": "select manager, sum(revenue) from lines join chain using (employee_id) group by 1",
    }.items():
        found = {key: float(value) for key, value in wh.cube("sales", by=by).fetchall()}
        assert found == pytest.approx(dict(duckdb.sql(INDEPENDENTLY + query).fetchall()))
    drilled = wh.cube("sales", where="category_name=Produce", drill_down="product")
    assert drilled.columns[:2] == ["product_category_name", "product_name"]
