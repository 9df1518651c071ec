import datetime as dt

import pytest

from warehouse import DataError, UsageError
from warehouse.engine import parse

OWN_SOURCE = """
kind: {kind}
sources:
  targets: {{path: data/targets.csv, columns: {{product_id: text, target: integer}}}}
"""


def add_mart(shop, name, kind):
    shop.write("data/targets.csv", "product_id,target\na,12\n")
    shop.write(f"marts/{name}/mart.yml", OWN_SOURCE.format(kind=kind))
    shop.write(f"marts/{name}/total.sql", "select sum(target) as target from targets")


def built(summary):
    return [step.name for step in summary.steps]


def test_marts_are_built_in_dependency_order(shop):
    add_mart(shop, "plan", "hybrid")
    shop.write(
        "marts/plan/a.sql", "select product_id, amount - target from money.z join plan.targets using (product_id)"
    )
    shop.write("marts/money/z.sql", "with z as (from y) select * from z")
    shop.write("marts/money/y.sql", "with y as (from core.sales) select product_id, amount from y -- the end")
    shop.run()
    assert shop.rows("from plan.a") == [("a", -2)]


def test_a_load_refills_tables_unless_their_columns_change(shop):
    shop.write("marts/m/ranked.sql", "select id from core.sales order by amount desc")
    shop.write(
        "marts/m/across.sql", "pivot (select product_id, amount from core.sales) on product_id using sum(amount)"
    )
    shop.run()
    shop.sales("_2", "3,c,2024-01-07,15")
    assert {step.name: step.rows for step in shop.run().steps}["m.ranked"] == 3
    assert (shop.rows("from m.ranked"), shop.rows("from m.across")) == ([(2,), (3,), (1,)], [(10, 20, 15)])
    assert shop.rows("from duckdb_columns() where schema_name = 'm' and comment is null") == []


def test_a_member_without_facts_rebuilds_only_what_reads_its_dimension(shop):
    shop.write("marts/m/sold.sql", "select count(*) from core.sales")
    shop.write("marts/m/listed.sql", "select count(product_id) from core.dim_product")
    shop.run()
    shop.products("_2024-02-01", "c,Cake,Bakery")
    assert [name for name in built(shop.run()) if name.startswith("m.")] == ["m.listed"]
    assert shop.rows("from m.listed") == [(3,)]


def test_only_changed_sql_is_parsed_again(shop, monkeypatch):
    shop.write("marts/m/a.sql", "select count(*) as n from core.sales; -- all")
    shop.write("marts/m/b.sql", "from a")
    shop.run()
    parsed, select = [], parse.select
    monkeypatch.setattr(parse, "select", lambda text: parsed.append(text) or select(text))
    shop.write("marts/m/b.sql", "select n + 1 from a")
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.run()
    assert (parsed, shop.rows("from m.b")) == (["select n + 1 from a"], [(4,)])
    (shop.folder / "marts/m/a.sql").unlink()
    with pytest.raises(UsageError, match='no table "a"'):
        shop.run()


@pytest.mark.parametrize(
    ("kind", "sql", "message"),
    [
        ("independent", "select *\nfrom core.sales", r"x\.sql, line 2: it cannot read core\.sales.*hybrid"),
        ("independent", "select (select 1 from other.total)", r"cannot read other\.total"),
        ("hybrid", "from other.total", r"cannot read other\.total"),
        ("dependent", "from staging.products", r"cannot read staging\.products"),
        ("dependent", "from meta.files", r"cannot read meta\.files"),
        ("dependent", "from read_csv('data/targets.csv')", "cannot read from read_csv"),
        ("dependent", "from 'data/targets.csv'", "cannot read from data/targets"),
        ("independent", "from range(2), lateral query_table('core.sales')", "cannot read from query_table"),
        ("independent", "pivot core.sales on id", r"cannot read core\.sales"),
        ("dependent", "from core.sale", r'Did you mean "core\.sales"'),
        ("dependent", "with x as (from x) from x", "circle"),
        ("dependent", "drop table core.fact_sales", "expected a SELECT"),
        ("dependent", "select 1; select 2", "one piece of SQL"),
        ("dependent", "select 1,\n2 +\nfrom from", r"x\.sql, line 3"),
        ("dependent", "select amout from core.sales", r"(?s)marts/m/x\.sql.*amout.*amount"),
    ],
)
def test_what_a_mart_may_not_say(shop, kind, sql, message):
    add_mart(shop, "other", "independent")
    shop.write("marts/m/mart.yml", f"kind: {kind}")
    shop.write("marts/m/x.sql", sql)
    with pytest.raises(UsageError, match=message):
        shop.run()


def test_only_what_depends_on_a_change_is_built(shop):
    add_mart(shop, "own", "independent")
    shop.write("marts/m/names.sql", "select name from core.dim_product")
    shop.write("marts/m/total.sql", "select sum(amount) from core.sales")
    shop.run()
    shop.write("marts/m/total.sql", "select max(amount) from core.sales")
    assert built(shop.run()) == ["m.total"]
    shop.write("data/targets.csv", "product_id,target\na,12\nb,1\n")
    plan = shop.run(dry_run=True)
    assert [(step.name, step.reason) for step in plan.steps] == [
        ("own.targets", "data/targets.csv is changed"),
        ("own.total", "own.targets changed"),
    ]
    assert shop.rows("from own.total") == [(12,)]
    assert built(shop.run()) == built(plan)


def test_a_mart_left_out_by_select_catches_up(shop):
    shop.write("marts/m/total.sql", "select sum(amount) from core.sales")
    shop.run()
    shop.sales("_2", "3,a,2024-01-07,30")
    assert "m.total" not in built(shop.run(select="sales"))
    assert built(shop.run()) == ["m.total"]
    assert shop.rows("from m.total") == [(60,)]


def test_an_independent_mart_needs_no_core(empty_shop):
    add_mart(empty_shop, "own", "independent")
    empty_shop.run(select="own")
    assert empty_shop.rows("from own.total") == [(12,)]


def test_each_unit_publishes_whole_or_not_at_all(shop):
    add_mart(shop, "own", "independent")
    shop.write("marts/m/x.sql", "select case when id > 2 then error('too many') end from core.sales")
    shop.run()
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.write("data/targets.csv", "product_id,target\na,12\nb,1\n")
    with pytest.raises(DataError, match="too many"):
        shop.run()
    assert (shop.rows("from own.total"), len(shop.amounts())) == ([(13,)], 2)

    shop.write("marts/m/x.sql", "select 1")
    shop.write("data/targets.csv", "product_id,target\na,12\nb,1\nc,1\n")
    shop.write("marts/own/total.sql", "select error('broken') from targets")
    with pytest.raises(DataError, match="broken"):
        shop.run()
    assert (shop.rows("select count(*) from own.targets"), len(shop.amounts())) == ([(2,)], 3)


def test_what_is_no_longer_declared_is_dropped(shop):
    table = shop.write("marts/m/x.sql", "select 1")
    shop.run()
    table.unlink()
    shop.run()
    assert shop.rows("from duckdb_schemas() where schema_name = 'm'") == []


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("{from: core.sales, not_null: product_name}", "product_name should never be NULL, but found 1 row"),
        ("{from: core.sales, unique: sold_on}", "sold_on 2024-01-06, times 2"),
        ("{from: core.sales, accepted_values: {product_id: [a, b]}}", "product_id x"),
        ("{from: core.sales, range: {amount: {min: 0, max: 20}}}", "amount should be at most 20"),
        ("{from: core.sales, range: {sold_on: {min: 2024-01-06}}, where: id > 0}", "at least 2024-01-06"),
        ("{from: core.sales, freshness: {sold_on: 2 days}}", "latest 2024-01-06"),
        ("{sql: select id from core.sales where amount > 20}", "id 3"),
    ],
)
def test_a_failed_check_publishes_nothing(shop, check, message):
    shop.sales("_2", "3,x,2024-01-06,30")
    shop.declare(more=f"checks: {{mine: {check}}}")
    with pytest.raises(DataError, match=f"(?s)Check mine failed.*{message}"):
        shop.run()
    assert not shop.wh.database.exists()


def test_checks_that_pass_or_only_warn(shop):
    shop.sales("_2", f"3,x,{dt.date.today()},30")
    shop.declare(
        more="""checks:
  fresh: {from: core.sales, freshness: {sold_on: 2 days}}
  named: {from: core.dim_product, not_null: name}
  small: {from: core.sales, range: {amount: {max: 5}}, severity: warn}"""
    )
    assert "Warning: Check small failed" in "".join(shop.run().notes)
    again = shop.run()
    assert (again.status, built(again)) == ("unchanged", ["check on core.fresh"])


def test_a_mart_in_a_file_of_its_own(shop, shell):
    shop.write("marts/m/sold.sql", "-- One row per sale.\nselect id, amount from core.sales")
    model = "{method: normalize, from: sold, columns: amount, scale: minmax}"
    shop.write("marts/m/mart.yml", f"file: out/m.duckdb\nmodels: {{scaled: {model}}}")
    shop.run()
    file = shop.folder / "out/m.duckdb"
    tables = shell("select schema_name, table_name, comment from duckdb_tables()", file)
    assert {row["schema_name"] for row in tables} == {"main"}
    assert {"schema_name": "main", "table_name": "sold", "comment": "One row per sale."} in tables
    assert all(row["table_name"].startswith(("sold", "scaled")) for row in tables)
    assert shell("select scaled_scale(15) as x", file) == shell("select m.scaled_scale(15) as x", shop.wh.database)

    file.unlink()
    shop.run()
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.run()
    assert shell("select count(*) as n from sold", file) == [{"n": 3}]
    assert shop.run().status == "unchanged"

    shop.edit("out/m.duckdb", "data/sales_2.csv", "marts/m/mart.yml")
    with pytest.raises(UsageError, match="no run wrote it"):
        shop.run()


def test_reconciliation_holds_the_core_back_but_not_the_mart(shop):
    reconcile = """reconcile:
  totals: {from: targets, measure: sum(target), core: core.sales, core_measure: sum(amount), by: [product_id]}"""
    add_mart(shop, "own", "independent")
    shop.write("marts/own/mart.yml", OWN_SOURCE.format(kind="independent") + reconcile)
    with pytest.raises(DataError, match=r"(?s)own differs from the core.*2 rows.*product_id a, mart_value 12"):
        shop.run()
    assert shop.rows("from own.total") == [(12,)]
    shop.edit("by: [product_id]", "by: [product_id], tolerance: 2, severity: warn", "marts/own/mart.yml")
    shop.run()
    assert shop.rows("from meta.reconcile_own_totals") == [("a", 12, 10, 2, True), ("b", None, 20, -20, False)]


def test_a_model_can_keep_its_previous_result(shop):
    model = "{method: kmeans, from: core.sales, columns: amount, k: 2, on_error: keep}"
    shop.write("marts/m/mart.yml", f"models: {{groups: {model}}}")
    shop.declare(fact="grain: id")
    shop.run()
    shop.sales("_2", "2,b,2024-01-06,10")
    assert "marked stale" in "".join(shop.run().notes)
    assert (shop.amounts(), shop.rows("select max(amount) from m.groups")) == ([(1, 10), (2, 10)], [(20,)])
    assert [each["model"] for each in shop.wh.status()["stale"]] == ["m.groups"]
    assert shop.run().status == "unchanged"
    shop.sales("_3", "3,b,2024-01-06,30")
    shop.run()
    assert (shop.rows("select max(amount) from m.groups"), shop.wh.status()["stale"]) == ([(30,)], [])
