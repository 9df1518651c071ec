import shutil

import duckdb
import pytest

from warehouse import DataError, UsageError, Warehouse
from warehouse.engine import session
from warehouse.engine.render import Sql

ETL = """
sources:
  customers:
    path: data/customers*.csv
    max_rejects: 9
    columns: {customer_id: text, name: text, email: text, city: text, age: integer}
  sales:
    path: data/sales*.csv
    max_rejects: 9
    on_change: replace
    columns: {id: integer, customer_id: text, day: date, ship_to: text, note: text, channel: text, amount: integer}
dimensions:
  customer: {from: %(customers)s, key: customer_id, history: true}
facts:
  sales: {from: %(sales)s, grain: %(grain)s, time: day, dimensions: {customer: customer_id}, measures: {amount: sum}}
checks:
  young: {from: core.dim_customer, range: {age: {max: 60}}, severity: warn}
"""
MART = """
kind: hybrid
file: crm.duckdb
sources:
  survey: {path: data/survey.csv, key: customer_id, columns: {customer_id: text, remark: text}}
tables: {spend: {history: who}, daily: {incremental: day}}
aggregates: {monthly: {from: sales, by: [month, customer]}}
models:
  scores: {method: normalize, from: spend, columns: amount, history: who}
  regulars: {method: itemsets, from: core.sales, basket: day, item: customer_id, label: customer_name, min_count: 1}
  some: {method: sample, from: core.sales, size: 9}
"""
CUSTOMERS = "customer_id,name,email,city,age\n"
SALES = "id,customer_id,day,ship_to,note,channel,amount\n"
HERS = ["ZEDA7", "Zelda Quixote", "zq@example.org", "Xanadu", "Yuggoth", "Hates queues", "Zelda Q. senior"]
SHAPES = {
    "plain": {"customers": "customers", "sales": "sales", "grain": "id"},
    "transforms": {"customers": "people", "sales": "lines", "grain": "id"},
    "key in the grain": {"customers": "customers", "sales": "sales", "grain": "[customer_id, day]"},
}


def leaks(folder, values):
    """The values that any file outside data/ holds."""
    written = [path for path in folder.rglob("*") if path.is_file() and "data" not in path.relative_to(folder).parts]
    return {(path.name, value) for path in written for value in values if value.encode() in path.read_bytes()}


@pytest.fixture
def uncompressed(monkeypatch):
    opened = session.Session.__init__

    def without_compression(self, **settings):
        opened(self, **settings)
        self.run(Sql("set force_compression = 'uncompressed'"))

    monkeypatch.setattr(session.Session, "__init__", without_compression)


@pytest.fixture(params=SHAPES)
def crm(request, wh, write, uncompressed):
    write("etl/shop.yml", etl := ETL % SHAPES[request.param])
    if request.param == "transforms":
        write("etl/shop.yml", etl.replace("on_change:", "overlap: keep\n    on_change:"))
        write(
            "etl/people.sql",
            "from customers qualify row_number() over (partition by customer_id order by _file desc) = 1",
        )
        write("etl/lines.sql", "from sales qualify row_number() over (partition by id order by _file desc) = 1")
    write("marts/crm/mart.yml", MART)
    write(
        "marts/crm/spend.sql",
        "select customer_id as who, any_value(customer_email) as email, sum(amount) as amount "
        "from core.sales where who is not null group by 1",
    )
    write("marts/crm/daily.sql", "select day, customer_name, sum(amount) from core.sales group by all")
    write("data/survey.csv", "customer_id,remark\nZEDA7,Hates queues\nBOB01,Fine\n")
    write(
        "data/customers_2024-01-01.csv",
        CUSTOMERS + "ZEDA7,Zelda Quixote,zq@example.org,Xanadu,70\nBOB01,Bob,b@example.org,Oslo,30\n",
    )
    write(
        "data/sales_1.csv",
        SALES + "1,ZEDA7,2024-01-05,Zelda Quixote,,web,10\n2,BOB01,2024-01-05,Bob,,web,20\n"
        "3,ZEDA7,2024-01-06,,for zq@example.org,shop,5\n",
    )
    wh.run()
    write(
        "data/customers_2024-02-01.csv",
        CUSTOMERS + "ZEDA7,Zelda Quixote,zq@example.org,Yuggoth,70\nZEDA7,Zelda Quixote,too,many,1,2\n"
        "AL002,Al,a@example.org,Oslo,40\n",
    )
    write(
        "data/sales_2.csv",
        SALES + "1,ZEDA7,2024-01-05,Zelda Quixote,,web,11\n4,AL002,2024-02-05,Al,,web,40\n"
        "5,ZEDA7,2024-02-05,Zelda Q. senior,,web,1\n",
    )
    wh.run()
    return wh


def totals(wh):
    return wh.sql("select day, channel, count(*), sum(amount) from core.sales group by all order by all").fetchall()


def test_nothing_of_the_member_stays_or_comes_back(crm, write):
    before, folder = totals(crm), crm.directory
    assert {value for _, value in leaks(folder, HERS)} == {*HERS}
    summary = crm.erase("customer", "ZEDA7")
    assert leaks(folder, HERS) == set()
    assert totals(crm) == before
    assert crm.sql("select sum(amount) from core.fact_sales where customer_key = 0").fetchall() == [(17,)]
    assert crm.sql("select ship_to, customer_city from core.sales where id = 2").fetchall() == [("Bob", "Oslo")]
    assert crm.sql("select who from crm.spend_history order by 1").fetchall() == [("AL002",), ("BOB01",)]
    assert "data/" in summary.out_of_reach[0] and len(summary.out_of_reach) == 2
    with pytest.raises(UsageError, match="No earlier version"):
        crm.rollback()
    assert crm.run().status == "unchanged"

    crm.run(full_refresh=True)
    assert (totals(crm), leaks(folder, HERS)) == (before, set())
    write("data/sales_3.csv", SALES + "5,ZEDA7,2024-02-05,Zelda Q. senior,,web,1\n")  # a rolling export has it again
    crm.run()
    assert (totals(crm), leaks(folder, HERS)) == (before, set())
    crm.rollback()
    crm.close()
    crm.database.unlink()
    crm.run(unreadable="drop")
    assert (totals(crm), leaks(folder, HERS)) == (before, set())


def test_files_that_are_gone_and_a_restored_backup(crm, tmp_path_factory):
    before, backup = totals(crm), shutil.copy(crm.database, tmp_path_factory.mktemp("backup"))
    for path in crm.directory.glob("data/*"):
        path.unlink()
    crm.erase("customer", "ZEDA7", "AL002")
    assert (totals(crm), leaks(crm.directory, [*HERS, "AL002"])) == (before, set())
    crm.close()
    shutil.copy(backup, crm.database)
    crm.run(unreadable="drop")
    assert (totals(crm), leaks(crm.directory, [*HERS, "AL002"])) == (before, set())


def test_a_dry_run_and_a_mistake_change_nothing(shop, cli):
    shop.run()
    shop.wh.close()
    with duckdb.connect(shop.wh.database) as db:
        db.execute("create table notes as select 'Apple' as text")
    files = {path: path.read_bytes() for path in shop.folder.glob("warehouse.duckdb*")}
    shown = cli("erase", "product", "a", "--dry-run")
    for expected in ("core.fact_sales 1 emptied: product_id", "main.notes", "would rebuild"):
        assert expected in " ".join(shown.out.split())
    for arguments, message in {("product", "a", "x"): '"x" is not in', ("prodcut", "a"): "Did you mean"}.items():
        outcome = cli("erase", *arguments)
        assert outcome.status == 2 and message in outcome.err
    assert {path: path.read_bytes() for path in shop.folder.glob("warehouse.duckdb*")} == files
    assert cli("erase", "product", "a").status == 0
    assert shop.rows("from notes") == [("Apple",)]
    assert "erased already" in cli("erase", "product", "a").err


def test_it_is_published_whole_or_not_at_all(shop):
    shop.write("etl/lines.sql", "select sales.* from sales join products using (product_id)")
    shop.edit("from: sales\n", "from: lines\n")
    shop.run()
    with pytest.raises(DataError, match="would lose 1 row"):
        shop.wh.erase("product", "a")
    shop.edit(" join", " left join", "etl/lines.sql")
    shop.write("marts/m/mart.yml", "checks: {known: {from: core.sales, not_null: product_id}}")
    shop.run()
    with pytest.raises(DataError, match="known"):
        shop.wh.erase("product", "a")
    assert shop.rows("select name from core.dim_product where product_id = 'a'") == [("Apple",)]
    assert not list(shop.folder.glob("*.erased"))
    shop.write("marts/m/mart.yml", "")
    shop.wh.erase("product", "a")
    assert shop.rows("select product_id, amount::int from core.sales order by id") == [(None, 10), ("b", 20)]


def test_one_flat_file_a_computed_key_and_a_tree(wh, write):
    write(
        "etl/s.yml",
        """
        sources:
          orders: {path: orders.csv, columns: {shop: integer, buyer: integer, buyer_name: text, rep: text, n: integer}}
          staff: {path: staff.csv, columns: {login: text, phone: text, boss: text}}
        dimensions:
          buyer: {from: orders, key: [shop, buyer], attributes: buyer_name}
          employee: {from: people, key: id, parent: boss}
        facts:
          sales: {from: orders, dimensions: {buyer: [shop, buyer], employee: rep}, measures: {n: sum}}
    """,
    )
    write("etl/people.sql", "select upper(login) as id, phone, boss from staff")
    write("orders.csv", "shop,buyer,buyer_name,rep,n\n1,7,Zelda,ANN,1\n2,7,Other,BOB,2\n")
    write("staff.csv", "login,phone,boss\nann,555 01,\nbob,555 02,ANN\n")
    wh.run()
    wh.erase("buyer", (1, 7))
    wh.erase("employee", "ANN")
    for _ in range(2):
        assert wh.sql("select * exclude (_file) from staging.orders order by n").fetchall() == [
            (None, None, None, None, 1),
            (2, 7, "Other", "BOB", 2),
        ]
        assert wh.sql("select login, boss from staging.staff").fetchall() == [("bob", None)]
        wh.run(full_refresh=True)


def test_a_customer_of_the_demo(demo, tmp_path, uncompressed):
    shop = Warehouse(shutil.copytree(demo, tmp_path / "shop"))
    alone = "select any_value(customer_id), name from core.dim_customer group by name"
    alone += " having count(distinct customer_id) = 1"
    key, name = shop.sql(f"from ({alone}) order by all limit 1").fetchall()[0]
    before = shop.cube("sales", by="month").fetchall()
    shop.erase("customer", key)
    assert leaks(shop.directory, [key, name]) == set()
    assert leaks(shop.directory, ["C0600"])  # so the search would have found it
    assert shop.cube("sales", by="month").fetchall() == before
    assert shop.sql("select count(*) from merchandising.segments").fetchall() == [(599,)]


ORDERS = """
sources:
  people: {path: data/people.csv, columns: {code: text, email: text, rate: integer}}
  orders:
    path: data/orders.csv
    columns: {day: date, buyer: text, paid_by: text, contact: text, customer_phone: text, amount: integer}
dimensions:
  customer: {from: people, key: code}
facts:
  orders:
    from: orders
    time: day
    dimensions: {customer: buyer, payer: {dimension: customer, columns: paid_by}}
    measures: {amount: %s}
"""


def load_orders(wh, write, measure):
    write("etl/s.yml", ORDERS % measure)
    write("data/people.csv", "code,email,rate\nann,ann@example.org,2\nbob,bob@example.org,3\n")
    write(
        "data/orders.csv",
        "day,buyer,paid_by,contact,customer_phone,amount\n"
        "2024-01-01,ann,ann,ann@example.org,555-1,1\n2024-01-02,bob,ann,bob@example.org,555-2,2\n"
        "2024-01-03,bob,bob,bob@example.org,555-2,4\n",
    )
    wh.run()


def test_a_row_that_names_two_members_keeps_what_is_the_others(wh, write):
    load_orders(wh, write, "sum")
    wh.erase("customer", "ann")
    assert wh.sql("select buyer, paid_by, contact, customer_phone from core.orders order by day").fetchall() == [
        (None, None, None, None),
        ("bob", None, "bob@example.org", "555-2"),
        ("bob", "bob", "bob@example.org", "555-2"),
    ]


@pytest.mark.parametrize("measure", ["last", "sum, fee: {aggregate: sum, sql: amount * customer_rate}"])
def test_totals_change_only_when_asked(wh, write, measure):
    load_orders(wh, write, measure)
    with pytest.raises(DataError, match="totals would change"):
        wh.erase("customer", "ann", "bob")
    assert len(wh.sql("from core.dim_customer where code is not null")) == 2
    wh.erase("customer", "ann", "bob", change_totals=True)
    assert len(wh.sql("from core.dim_customer where code is not null")) == 0
