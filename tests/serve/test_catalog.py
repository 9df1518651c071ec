"""Comments, meta.catalog, meta.columns, meta.relationships and meta.lineage."""

import shutil

import pytest

from warehouse import Warehouse
from warehouse.errors import WarehouseError

COMMENTS = """
select schema_name, table_name, null, comment from duckdb_tables()
union all select schema_name, view_name, null, comment from duckdb_views() where not internal
union all select schema_name, table_name, column_name, comment from duckdb_columns() where not internal
"""


def comments(wh):
    return {".".join(filter(None, row[:3])): row[3] for row in wh.sql(COMMENTS).fetchall()}


def everything(wh):
    tables = ("catalog", "columns", "relationships", "lineage")
    return comments(wh), [wh.sql(f"from meta.{table} order by all").fetchall() for table in tables]


def lineage(wh, table):
    query = """
        select column_name, any_value(how),
            list(concat_ws('.', source_table, source_column) order by source_table, source_column)
        from meta.lineage where table_name = ? group by all
    """
    return {column: (how, *filter(None, sources)) for column, how, sources in wh.sql(query, [table]).fetchall()}


def edit(wh, old, new):
    path = wh.directory / "etl/shop.yml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_all_of_the_demo_is_described(demo):
    wh = Warehouse(demo)
    found = comments(wh)
    assert [
        name for name, text in found.items() if not text and not (name.startswith("meta.") and name.count(".") > 1)
    ] == []
    listed = (
        "select schema_name || '.' || table_name, description from meta.catalog where object_type in ('table', 'view')"
    )
    tables = wh.sql("select table_schema || '.' || table_name from information_schema.tables").fetchall()
    assert dict(wh.sql(listed).fetchall()) == {name: found[name] for (name,) in tables}
    assert wh.sql("from duckdb_functions() where not internal and comment is null").fetchall() == []


def test_the_demos_relationships_hold_and_its_lineage_names_real_columns(demo):
    wh = Warehouse(demo)
    joins = wh.sql("from meta.relationships").fetchall()
    assert ("core", "fact_sales", "store_key", "core", "dim_store", "store_key", "store") in joins
    for schema, table, column, to_schema, to_table, to_column, _ in joins:
        joined = f"{schema}.{table} as a join {to_schema}.{to_table} as b on a.{column} = b.{to_column}"
        assert wh.sql(f"from {joined}").count("*").fetchall() == wh.sql(f"from {schema}.{table}").count("*").fetchall()
    query = (
        "select concat_ws('.', source_schema, source_table, source_column) from meta.lineage where source_schema > ''"
    )
    assert {name for (name,) in wh.sql(query).fetchall()} <= comments(wh).keys()
    assert lineage(wh, "segments")["spend"] == ("copied", "customers.spend")
    assert lineage(wh, "baskets")["lift"] == ("mined", "sales.basket_id", "sales.product_name")


def test_lineage_leads_from_a_mart_to_a_header(shop):
    shop.run()
    assert lineage(shop, "totals") == {
        "product_name": ("copied", "sales.product_name"),
        "total": ("computed", "sales.amount"),
    }
    assert lineage(shop, "sales")["amount"] == ("copied", "fact_sales.amount")
    assert lineage(shop, "sales")["product_name"] == ("copied", "dim_product.name")
    assert lineage(shop, "fact_sales")["amount"] == ("loaded", "data/sales*.csv.Sales Value")
    assert lineage(shop, "fact_sales")["doubled"] == ("computed", "data/sales*.csv.Sales Value")
    assert lineage(shop, "dim_product")["name"] == ("copied", "products.name")


QUERIES = {
    "ctes": (
        'with a as (select ID, amount * 2 as x from CORE.Sales) select id as "My Id", x + id as y from a',
        {"My Id": ("copied", "sales.id"), "y": ("computed", "sales.amount", "sales.id")},
    ),
    "star": ("from totals", {"product_name": ("copied", "totals.product_name"), "total": ("copied", "totals.total")}),
    "unions": (
        "select amount from core.sales union all select total from totals",
        {"amount": ("copied", "sales.amount", "totals.total")},
    ),
    "joined": (
        "select product_name from totals join core.sales using (product_name)",
        {"product_name": ("copied", "sales.product_name", "totals.product_name")},
    ),
    "unnamed": (
        "select max(total), 1 as one from totals",
        {"max(total)": ("computed", "totals.total"), "one": ("computed",)},
    ),
    "counted": ("select count(*) as n from totals", {"n": ("computed", "totals")}),
    "files": (
        "select * exclude (product_key, date_key, sold_on, amount, doubled) from core.fact_sales",
        {"id": ("copied", "fact_sales.id")},
    ),
    "patterns": ("select columns('^tot') from totals", {"total": ("untraced", "totals")}),
    "pivoted": ("pivot totals on product_name in ('Apple') using sum(total)", {"Apple": ("untraced", "totals")}),
}


def test_lineage_of_users_sql(shop, write):
    for name, (query, _) in QUERIES.items():
        write(f"marts/shop/{name}.sql", query)
    shop.run()
    assert {name: lineage(shop, name) for name in QUERIES} == {name: traced for name, (_, traced) in QUERIES.items()}


def test_descriptions_reach_the_file_and_are_handed_down(shop, write):
    shop.run()
    edit(shop, "key: product_id}", 'key: product_id, description: "What we sell; it\'s \\"all\\"."}')
    edit(shop, "name: text", "name: {type: text, description: As on the shelf.}")
    edit(shop, "{amount: sum}", "{amount: {aggregate: sum, description: Before tax.}}")
    write("marts/shop/mart.yml", "{description: For the buyers., aggregates: {named: {from: sales, by: product_name}}}")
    write(
        "marts/shop/totals.sql",
        "-- One row per\n-- product.\nselect sum(amount) as total -- In euros.\nfrom core.sales",
    )
    write("marts/shop/it's a copy.sql", "/* The same\n * again. */ from totals")
    shop.run()
    found = comments(shop)
    assert found["core.sales.product_name"] == found["shop.named.product_name"] == "As on the shelf."
    assert found["core.sales.amount"] == found["shop.named.amount"] == "Before tax."
    assert found["core.dim_product"] == 'What we sell; it\'s "all".'
    assert (found["shop.totals"], found["shop.it's a copy"]) == ("One row per product.", "The same again.")
    assert found["shop.totals.total"] == found["shop.it's a copy.total"] == "In euros."
    assert shop.sql("select description from meta.catalog where kind = 'mart'").fetchall() == [("For the buyers.",)]


def test_a_load_keeps_every_comment_and_traces_nothing(shop, sell_more, monkeypatch):
    shop.run()
    before = everything(shop)
    monkeypatch.delattr("warehouse.serve.catalog.lineage.trace")
    sell_more()
    shop.run()
    assert shop.sql("select sum(total) from shop.totals").fetchall() == [(42,)]
    assert everything(shop) == before


def test_changes_leave_what_a_first_run_would(shop, write, sell_more, tmp_path_factory):
    write("marts/shop/all.sql", "from core.sales")
    write("marts/gone/one.sql", "select 1 as one")
    shop.run()
    shutil.rmtree(shop.directory / "marts/gone")
    edit(shop, "doubled:", "twice:")
    edit(shop, "key: product_id}", "key: product_id, history: true}")
    sell_more()
    shop.run()
    fresh = tmp_path_factory.mktemp("fresh")
    shutil.copytree(shop.directory, fresh, dirs_exist_ok=True, ignore=shutil.ignore_patterns("warehouse.duckdb*"))
    Warehouse(fresh).run()
    assert everything(shop) == everything(Warehouse(fresh))


def test_what_was_not_built_keeps_its_description(shop, write):
    shop.run()
    before = comments(shop)
    edit(shop, "dimensions:\n  product", "dimensions:\n  id: {key: id}\n  product")
    edit(shop, "{product: product_id}", "{product: product_id, id: id}")
    write("marts/shop/totals.sql", "-- Not built yet.\nselect 1 as one")
    write("data/sales_2.csv", "id,product_id,sold_on,Sales Value\nbad,a,2024-03-01,7\n")
    write("marts/own/mart.yml", "kind: independent")
    write("marts/own/one.sql", "-- Just one.\nselect 1 as one")
    with pytest.raises(WarehouseError):
        shop.run()
    assert comments(shop).items() > before.items()
    assert comments(shop)["own.one"] == "Just one."
    (shop.directory / "data/sales_2.csv").unlink()
    shop.run()
    assert comments(shop)["shop.totals"] == "Not built yet."
