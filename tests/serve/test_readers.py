"""The published file, as the shell and the drivers inside BI tools see it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from warehouse import Warehouse

STAR = """
select p.department, d.year, cast(sum(f.amount) as varchar) as amount
from core.fact_sales as f
join core.dim_product as p using (product_key)
join core.dim_date as d using (date_key)
group by all order by all
"""
TABLES = "select table_schema, table_name from information_schema.tables order by all"
COMMENTS = """
select table_name, column_name, comment from duckdb_columns()
where schema_name in ('core', 'merchandising') order by all
"""
BASKETS = "'core.sales', 'basket_id', 'product_department', 0.1"

# A call of each of the demo's macros that gives a few rows of plain values.
CALLS = {
    "frequent_itemsets": f"select items_text, count from frequent_itemsets({BASKETS})",
    "association_rules": f"select antecedent_text, consequent_text, count from association_rules({BASKETS}, 0.3)",
    "minmax": "select minmax(3, 2, 6), minmax(2, 2, 2)",
    "zscore": "select zscore(5, 1, 2), zscore(1, 1, 0)",
    "euclidean": "select euclidean([0, 0], [3, 4])",
    "manhattan": "select manhattan([0, 0], [3, 4])",
    "chebyshev": "select chebyshev([0, 0], [3, 4])",
    "minkowski": "select minkowski([0, 0], [3, 4], 2)",
    "jaccard_distance": "select jaccard_distance(['a', 'b'], ['b'])",
    "haversine": "select round(haversine(59.9, 10.7, 60.4, 5.3))",
    "has_lapsed": "select has_lapsed(201), has_lapsed(200)",
    "baskets_recommend": "select item from merchandising.baskets_recommend(ANTECEDENT)",
    "segments_assign": "select count(*) from merchandising.segments "
    "where merchandising.segments_assign(recency, frequency, spend) = cluster",
    "scores_scale": "select round(merchandising.scores_scale(10, 20, 300).spend, 6)",
    "scores_unscale": "select round(merchandising.scores_unscale(0.5, 0.5, 0.5).spend, 6)",
}


@pytest.fixture(scope="module")
def database(demo):
    return demo / "warehouse.duckdb"


@pytest.fixture(scope="module")
def ours(demo):
    """What our own connection answers, as it looks in JSON."""
    warehouse, answers = Warehouse(demo), {}

    def ours(query):
        if query not in answers:
            answers[query] = json.loads(json.dumps(warehouse.sql(query).fetchall(), default=str))
        return answers[query]

    return ours


@pytest.fixture(scope="module")
def calls(ours):
    [[antecedent]] = ours("select antecedent from merchandising.baskets order by rule_id limit 1")
    return {name: call.replace("ANTECEDENT", repr(antecedent)) for name, call in CALLS.items()}


def read_everything(ours, catalog=""):
    """One query that reads each column of each table and view."""
    count = 'select count(*), bool_or(cast(t as varchar) is null) from (from {}"{}"."{}" limit 3000) as t'
    return " union all ".join(
        f"select {n}, * from ({count.format(catalog, *each)})" for n, each in enumerate(ours(TABLES))
    )


@pytest.mark.parametrize("version", ["1.1", "1.4", "1.5"])
def test_older_duckdb_reads_every_table_and_view_under_another_name(version, reader, database, ours, tmp_path):
    (tmp_path / "renamed.db").write_bytes(database.read_bytes())
    old = reader(version).connect(tmp_path / "renamed.db")
    assert old("select version()")[0][0].startswith(f"v{version}.")
    for query in (TABLES, COMMENTS, STAR):
        assert old(query) == ours(query)
    assert sorted(old(read_everything(ours))) == sorted(ours(read_everything(ours)))


@pytest.mark.parametrize("version", ["1.4", "1.5", "ours"])
def test_attached_under_any_name(version, reader, database, ours):
    old = reader(version).connect()
    old(f"attach '{database}' as dw (read_only)")
    assert sorted(old(read_everything(ours, "dw."))) == sorted(ours(read_everything(ours)))
    mined = CALLS["association_rules"]
    assert old(mined.replace("association_rules('", "dw.main.association_rules('dw.")) == ours(mined)


@pytest.mark.parametrize("macro", CALLS)
@pytest.mark.parametrize("version", ["1.4", "1.5"])
def test_older_duckdb_calls_the_macros(version, macro, reader, database, ours, calls):
    assert reader(version).connect(database)(calls[macro]) == ours(calls[macro]) != []


def test_no_macro_goes_untried(ours):
    assert {name for [name] in ours("select table_name from meta.catalog where object_type like '%macro'")} <= {*CALLS}


@pytest.mark.parametrize("query", [TABLES, COMMENTS, STAR], ids=["tables", "comments", "star"])
def test_official_shell_reads_the_star(query, shell, database, ours):
    assert [list(row.values()) for row in shell(query, database)] == ours(query)


@pytest.mark.parametrize("macro", CALLS)
def test_official_shell_calls_the_macros_and_prints_only_rows(macro, shell, database, ours, calls):
    """A lambda is stored in its old syntax, about which the shell warns on standard output."""
    assert [list(row.values()) for row in shell(calls[macro], database)] == ours(calls[macro])


def test_adbc(database, ours, calls):
    from adbc_driver_duckdb import dbapi, driver_path
    from adbc_driver_manager import AdbcConnection, AdbcDatabase

    options = {"path": str(database), "access_mode": "read_only"}
    opened = AdbcDatabase(driver=driver_path(), entrypoint="duckdb_adbc_init", **options)
    with dbapi.Connection(opened, AdbcConnection(opened), autocommit=True) as connection, connection.cursor() as cursor:
        catalogs = connection.adbc_get_objects(depth="tables", db_schema_filter="core").read_all().to_pylist()
        schemas = [schema for catalog in catalogs for schema in catalog["catalog_db_schemas"] or []]
        assert "fact_sales" in [table["table_name"] for schema in schemas for table in schema["db_schema_tables"]]
        for query in (COMMENTS, STAR, calls["association_rules"], calls["segments_assign"]):
            cursor.execute(query)
            assert [list(row) for row in cursor.fetchall()] == ours(query)


def documented_engine(reader, database):
    """The engine, set up by the very lines in the docs."""
    page = (Path(__file__).parents[2] / "docs" / "bi.md").read_text(encoding="utf-8")
    code = re.search(r"```text\n(from sqlalchemy.*?)```", page, re.DOTALL)[1]
    alchemy = reader("sqlalchemy")
    alchemy.python(
        code.replace("/srv/shop/warehouse.duckdb", str(database))
        + "def ask(query):\n"
        + "    with engine.connect() as connection:\n"
        + "        return [list(row) for row in connection.exec_driver_sql(query)]\n"
        + "None"
    )
    return lambda query: alchemy.python(f"ask({query!r})")


def test_sqlalchemy(reader, database, ours, calls):
    ask = documented_engine(reader, database)
    for query in (COMMENTS, STAR, calls["association_rules"], calls["baskets_recommend"]):
        assert ask(query) == ours(query)
    inspect = reader("sqlalchemy").python
    assert "fact_sales" in inspect("import sqlalchemy; tool = sqlalchemy.inspect(engine); tool.get_table_names('core')")
    assert "sales" in inspect("tool.get_view_names('core')")
    assert "amount" in inspect("[column['name'] for column in tool.get_columns('fact_sales', 'core')]")


def test_sqlalchemy_without_a_pool_as_in_superset(shop, sell_more, reader):
    shop.run()
    alchemy = reader("sqlalchemy").python
    arguments = f"'duckdb:///{shop.database}', connect_args={{'read_only': True}}, poolclass=sqlalchemy.NullPool"
    alchemy(f"import sqlalchemy; plain = sqlalchemy.create_engine({arguments}); None")
    count = "with plain.connect() as each: n = each.exec_driver_sql('select count(*) from core.sales').scalar()\nn"
    assert alchemy(count) == 3
    sell_more()
    shop.run()
    assert alchemy(count) == 4


def test_readers_stay_connected_through_a_run(shop, sell_more, reader):
    count = "select count(*) from core.sales"
    shop.run()
    held = [reader(version).connect(shop.database) for version in ("1.4", "1.5")]
    ask = documented_engine(reader, shop.database)
    reader("sqlalchemy").python("busy = engine.connect(); None")  # as another user of the pool would
    reader("ours").python(
        "from adbc_driver_duckdb import driver_path; from adbc_driver_manager import dbapi\n"
        f"options = {{'path': {str(shop.database)!r}, 'access_mode': 'read_only'}}\n"
        "connection = dbapi.connect(driver_path(), entrypoint='duckdb_adbc_init', db_kwargs=options)\n"
        "cursor = connection.cursor(); None"
    )
    held.append(lambda query: reader("ours").python(f"cursor.execute({query!r}); cursor.fetchall()"))
    command = [Path(sys.executable).with_name("duckdb"), "-readonly", "-csv", "-noheader", shop.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:

        def in_shell(query):
            print(f"{query};", file=shell.stdin, flush=True)
            return [[int(shell.stdout.readline())]]

        held.append(in_shell)
        assert [each(count) for each in (*held, ask)] == [[[3]]] * 5
        assert shop.sql(count).fetchall() == [(3,)]

        sell_more()
        Warehouse(shop.directory).run()
        assert [each(count) for each in held] == [[[3]]] * 4  # each keeps its snapshot
    assert ask(count) == [[4]]
    assert shop.sql(count).fetchall() == [(4,)]
