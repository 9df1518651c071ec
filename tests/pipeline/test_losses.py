"""The guard against loss, and the renames that it has no need to stop."""

import shlex

import duckdb
import pytest

from warehouse import DataError, UsageError

FIRST = [(1, 10), (2, 20)]
AMOUNT = ', amount: "decimal(12,2)"'
VERSIONS = "select category from core.dim_{} where product_id = 'a' order by valid_from"


def follow_advice(cli, *arguments):
    """Runs a command that must stop, and then again with the last flags that its message offers."""
    outcome = cli(*arguments)
    assert outcome.status == 1, outcome.err
    outcome = cli(*arguments, *shlex.split(outcome.err.split("`")[-2]))
    assert outcome.status == 0, outcome.err
    return outcome


@pytest.fixture
def archived(shop):
    shop.edit("    measures: {amount: sum}\n", "")
    shop.run()
    shop.archive()
    return shop


@pytest.fixture
def with_history(shop):
    """A dimension whose two versions only a transform's snapshots hold."""
    shop.declare(dimension="history: true")
    shop.edit("from: products", "from: loud")
    shop.write("etl/loud.sql", "select product_id, upper(category) as category from staging.products")
    shop.run()
    shop.products("_2024-01-01", "a,Apple,Pome", "b,Bread,Bakery")
    shop.run()
    return shop


def test_a_column_whose_files_are_gone_goes_only_when_it_is_named(archived, cli):
    archived.edit(AMOUNT, "")
    before = archived.wh.database.read_bytes()
    for flags in (["--dry-run"], [], ["--unreadable", "keep"], ["--drop-column", "sales.id"]):
        outcome = cli("run", *flags)
        assert (outcome.status, 'would lose column "amount": 2 values' in outcome.err) == (1, True)
    assert "core.fact_sales" in cli("run", "--dry-run").out
    assert archived.wh.database.read_bytes() == before
    assert 'dropped column "amount"' in follow_advice(cli, "run").err
    assert archived.rows("select id from core.sales order by id") == [(1,), (2,)]


def test_a_column_whose_files_are_there_may_come_and_go(shop):
    shop.run()
    shop.edit("    measures: {amount: sum}\n", "")
    shop.edit(AMOUNT, "")
    shop.run()
    shop.declare()
    shop.run()
    assert shop.amounts() == FIRST


def test_a_type_that_would_change_a_value_is_refused(archived):
    archived.sales("_2", "3,a,2024-01-07,0.25")
    archived.run()
    archived.archive()
    archived.edit("decimal(12,2)", "decimal(12,1)")
    with pytest.raises(DataError, match=r'(?s)"amount", such as "0.25".*DECIMAL\(12,1\) cannot hold'):
        archived.run(unreadable="keep")
    archived.edit("decimal(12,1)", "decimal(18,4)")
    archived.run(unreadable="keep")
    assert archived.rows("select sum(amount)::double from core.sales") == [(30.25,)]


def test_a_fault_in_a_step_cannot_lose_rows(archived, monkeypatch):
    from warehouse.pipeline.steps.source import SourceStep

    monkeypatch.setattr(SourceStep, "_carry_over", lambda *_: None)
    archived.edit("    time: sold_on\n", "")
    with pytest.raises(DataError, match=r"staging\.sales would lose 2 rows.*data/sales_1\.csv"):
        archived.run()


def test_a_renamed_column_carries_its_values(archived):
    archived.edit(AMOUNT, ', takings: {type: "decimal(12,2)", from: Amount}')
    archived.run()
    assert archived.rows("select id, takings from core.sales order by id") == FIRST


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_renamed_source_carries_its_rows_and_unloads(shop, is_archived):
    shop.sales("_2", "3,a,2024-01-07,999")
    shop.run()
    shop.wh.unload("sales_2.csv")
    shop.archive("sales_1.csv" if is_archived else "none")
    shop.edit("sources:\n  sales:", "sources:\n  raw:")
    shop.write("etl/sales.sql", "select * from raw")  # which takes the old name
    assert ("staging.raw", "it was renamed from staging.sales") in [(s.name, s.reason) for s in shop.run().steps]
    assert shop.amounts() == FIRST
    shop.wh.unload("sales_2.csv", undo=True)
    assert shop.amounts() == [*FIRST, (3, 999)]


def test_a_source_that_comes_back_remembers_unloads_and_order(shop):
    shop.declare(fact="grain: id")
    for suffix, amount in [("_1", 10), (" b", 11), (" a", 12), (" bad", 99)]:
        shop.sales(suffix, f"1,a,2024-01-05,{amount}")
        shop.run()
    shop.wh.unload("sales bad.csv")
    shop.write("etl/shop.yml", "sources: {products: {path: data/products*.csv, columns: {product_id: text}}}")
    shop.run()
    shop.declare(fact="grain: id")
    shop.edit("sources:\n  sales:", "sources:\n  orders:")
    shop.edit("from: sales", "from: orders")
    shop.run()
    assert shop.amounts() == [(1, 12)]


def test_a_renamed_mart_carries_its_sources_and_models(shop):
    shop.write("data/own.csv", "x\n0\n10\n")
    shop.write(
        "marts/old/mart.yml",
        """
        kind: independent
        sources: {own: {path: data/own*.csv, columns: {x: integer}}}
        models: {scaled: {method: normalize, from: own, columns: x}}
        """,
    )
    shop.run()
    shop.archive("own.csv")
    shop.write("data/own_2.csv", "x\n20\n")
    (shop.folder / "marts/old").rename(shop.folder / "marts/new")
    shop.run()
    assert shop.rows("select x, x_scaled from new.scaled order by x") == [(0, 0), (10, 1), (20, 2)]
    assert shop.rows("from duckdb_schemas() where schema_name = 'old'") == []


def test_history_survives_renaming_its_transform_and_its_dimension(with_history):
    shop, keys = with_history, with_history.rows("from core.dim_product order by 1")
    (shop.folder / "etl/loud.sql").rename(shop.folder / "etl/louder.sql")
    shop.edit("from: loud", "from: louder")
    shop.edit("  product:\n", "  item:\n")
    shop.edit("{product: product_id}", "{item: product_id}")
    shop.run()
    assert shop.rows(VERSIONS.format("item")) == [("FRUIT",), ("POME",)]
    assert shop.rows("from core.dim_item order by 1") == keys


def test_history_that_would_go_is_counted_and_goes_only_when_named(with_history, cli):
    with_history.edit("from: loud", "from: products")
    assert "core.dim_product would lose 1 earlier version" in cli("run", "--dry-run").err
    assert "dropped 1 earlier version" in follow_advice(cli, "run").err


def test_drop_touches_only_what_is_selected_and_lists_it(archived, cli):
    dry = cli("run", "--full-refresh", "--select", "products", "--unreadable", "drop", "--dry-run")
    assert "staging.products: would drop 2 rows" in dry.err
    notes = archived.run(select="products", full_refresh=True, unreadable="drop").notes
    assert [note for note in notes if "dropped" in note] == [
        "staging.products: dropped 2 rows from files that are gone or overwritten: data/products_2024-01-01.csv."
    ]
    assert (archived.amounts(), archived.rows("from staging.products")) == (FIRST, [])


@pytest.mark.parametrize("select", [[], ["--select", "product"]])
def test_a_source_that_is_no_longer_declared_goes_only_when_named(archived, cli, select):
    text = (archived.folder / "etl/shop.yml").read_text()
    archived.write("etl/shop.yml", "sources:\n" + text[text.index("  products:") : text.index("facts:")])
    assert "staging.sales: dropped 2 rows" in follow_advice(cli, "run", *select).err


def test_a_warehouse_that_is_missing_or_old_stops_the_run(shop, cli):
    shop.run()
    backup = shop.wh.database.read_bytes()
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.run()
    shop.wh.close()
    shop.wh.database.write_bytes(backup)
    assert shop.run().run_id == 3  # every file is there, so nothing is missing
    shop.archive("sales_2.csv")
    shop.wh.database.write_bytes(backup)
    with pytest.raises(DataError, match=r"as run 1 left it.*run 3 was published\. 1 row came.*sales_2\.csv"):
        shop.run()
    shop.wh.database.unlink()
    assert "is missing" in cli("run", "--dry-run").err
    assert cli("run", "--unreadable", "drop").status == 0
    assert (shop.amounts(), shop.run().status) == (FIRST, "unchanged")


def test_rebuilding_on_purpose_is_easy_but_forgets_no_unload(shop):
    shop.write("marts/m/sold.sql", "select id from core.sales")
    shop.write("marts/m/mart.yml", "file: out/m.duckdb")
    shop.run()
    shop.sales("_1", "1,a,2024-01-05,10", "2,b,2024-01-06,20", "3,b,2024-01-06,30")
    shop.run()
    shop.wh.database.unlink()
    shop.sales("_2", "4,a,2024-01-07,999")
    assert shop.run().published
    shop.wh.unload("sales_2.csv")
    shop.wh.database.unlink()
    with pytest.raises(DataError, match=r"unloaded would count again: data/sales_2\.csv"):
        shop.run()


def execute(shop, sql):
    shop.wh.close()
    with duckdb.connect(shop.wh.database) as db:
        db.execute(sql)


def test_a_users_macro_stays_and_rebuilds_what_calls_it(shop):
    shop.write("marts/m/one.sql", "select 1")
    shop.run()
    execute(shop, "create macro rate() as 0.25; create macro vat(x) as x * rate(); create macro m.r_recommend(x) as 7")
    shop.write("marts/m/tax.sql", "select vat(100)::int")
    shop.write("marts/m/mart.yml", "models: {r: {method: rules, from: core.sales, basket: id, item: product_id}}")
    assert "m.r_recommend that no run built" in "".join(shop.run().notes)
    execute(shop, "create or replace macro rate() as 0.5")
    assert [(step.name, step.reason) for step in shop.run().steps] == [("m.tax", "the macro main.rate changed")]
    assert shop.rows("select *, m.r_recommend(1) from m.tax") == [(50, 7)]


def test_a_macro_that_reads_a_users_table_is_followed(shop):
    shop.run()
    execute(shop, "create table rates as select 1 as rate; create macro rate() as (select rate from main.rates)")
    shop.write("marts/m/tax.sql", "select rate()")
    shop.run()
    assert shop.run().status == "unchanged"
    execute(shop, "update rates set rate = 2")
    shop.run()
    assert shop.rows("from m.tax") == [(2,)]


def test_a_users_index_is_made_again_or_stops_the_run(shop):
    shop.run()
    execute(shop, 'create index "by day" on core.fact_sales (sold_on)')
    shop.run(full_refresh=True)
    assert shop.rows("select index_name from duckdb_indexes()") == [("by day",)]
    shop.edit("sold_on: date, ", "")
    shop.edit("    time: sold_on\n", "")
    with pytest.raises(DataError, match=r"Your index by day does not fit core\.fact_sales"):
        shop.run()


def test_a_users_date_dimension_is_not_overwritten(shop):
    with duckdb.connect(shop.wh.database, config={"storage_compatibility_version": "v1.0.0"}) as db:
        db.execute("create schema core; create table core.dim_date as select 1 as date_key")
    with pytest.raises(UsageError, match=r"has a core\.dim_date that no run built"):
        shop.run()


def test_going_on_without_missed_runs_drops_nothing_else(shop, cli):
    shop.run()
    backup = shop.wh.database.read_bytes()
    shop.edit("sold_on: date", "sold_on: date, note: {type: text, optional: true}")
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.run()
    shop.archive()
    shop.wh.database.write_bytes(backup)
    follow_advice(cli, "run")
    assert (shop.amounts(), cli("run").status) == (FIRST, 0)


@pytest.mark.parametrize("is_log_rotated", [False, True])
def test_a_missing_warehouse_whose_files_are_all_gone(archived, cli, is_log_rotated):
    archived.run(full_refresh=True, unreadable="keep")
    archived.wh.database.unlink()
    if is_log_rotated:
        (archived.folder / "warehouse.duckdb.log").unlink()
    assert "`warehouse rollback --to 1`" in cli("run").err
    follow_advice(cli, "run")
    assert archived.amounts() == []


def test_a_missing_warehouse_does_not_lose_versions_that_runs_dated(shop, cli):
    shop.declare(dimension="history: true")
    for suffix in ("_1", "_2"):
        shop.products(suffix, f"a,Apple,{suffix}")
        shop.run()
    shop.wh.database.unlink()
    assert "Only those runs dated some versions in core.dim_product" in follow_advice(cli, "run").err


def test_drop_takes_only_the_column_where_only_that_is_at_stake(archived):
    archived.edit(AMOUNT, "")
    archived.run(select="sales", unreadable="drop")
    assert archived.rows("select id from core.sales order by id") == [(1,), (2,)]


def test_a_grain_can_change_without_the_files(shop):
    shop.declare(fact="grain: id")
    shop.run()
    shop.archive()
    for fact in ("grain: [id, sold_on]", "", "grain: id"):
        shop.declare(fact=fact)
        shop.run()
    assert shop.amounts() == FIRST


def test_history_follows_a_column_that_a_transform_renames(with_history):
    with_history.edit("as category", "as shelf", "etl/loud.sql")
    with_history.run()
    assert with_history.rows(VERSIONS.format("product").replace("category", "shelf")) == [("FRUIT",), ("POME",)]


def test_an_index_follows_its_renamed_table(shop):
    shop.run()
    execute(shop, 'create unique index "my ON name" on core.dim_product (name)')
    shop.edit("  product:\n", "  the item:\n")
    shop.edit("{product: product_id}", "{the item: product_id}")
    shop.run()
    assert shop.rows("select index_name, table_name, is_unique from duckdb_indexes()") == [
        ("my ON name", "dim_the item", True)
    ]
