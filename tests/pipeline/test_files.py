import datetime as dt
import shutil

import pytest

from warehouse import DataError, UsageError
from warehouse.pipeline.loads.file_dates import file_dates

FIRST = [(1, 10), (2, 20)]


def test_a_second_run_changes_nothing(shop):
    shop.run()
    before = shop.wh.database.read_bytes()
    assert shop.run().status == "unchanged"
    shutil.rmtree(shop.folder / ".warehouse")
    (shop.folder / "data/sales_1.csv").touch()
    assert shop.run().status == "unchanged"
    assert shop.wh.database.read_bytes() == before


def test_files_are_known_by_content(shop):
    shop.run()
    shutil.copy(shop.folder / "data/sales_1.csv", shop.folder / "data/sales_copy.csv")
    assert shop.run().status == "unchanged"
    for path in shop.folder.glob("data/*"):
        path.unlink()
    assert shop.run().status == "unchanged"
    assert shop.amounts() == FIRST


def test_the_letter_case_of_a_name_does_not_hide_a_file(shop):
    shop.sales("_2", "3,a,2024-01-07,30").rename(shop.folder / "data/Sales_2.CSV")
    shop.run()
    assert shop.amounts() == [*FIRST, (3, 30)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_that_grew_adds_what_is_new(shop, order):
    shop.run()
    shop.sales("_1", *["1,a,2024-01-05,10", "2,b,2024-01-06,20", "3,a,2024-01-07,30"][::order])
    shop.run()
    assert shop.amounts() == [*FIRST, (3, 30)]


@pytest.mark.parametrize(("rule", "expected"), [("replace", [(3, 30)]), ("append", [*FIRST, (3, 30)])])
def test_a_file_that_lost_rows_stops_the_run(shop, rule, expected):
    shop.run()
    shop.sales("_1", "3,a,2024-01-07,30")
    with pytest.raises(DataError, match=r"(?s)no longer holds 2 of the 2 rows.*on_change"):
        shop.run()
    assert shop.amounts() == FIRST
    shop.declare(source=f"on_change: {rule}")
    shop.run()
    assert shop.amounts() == expected
    assert shop.run().status == "unchanged"


def test_a_rotated_file_is_not_a_changed_one(shop):
    shop.run()
    (shop.folder / "data/sales_1.csv").rename(shop.folder / "data/sales_0.csv")
    shop.sales("_1", "3,a,2024-01-07,30")
    shop.run()
    assert shop.amounts() == [*FIRST, (3, 30)]


@pytest.mark.parametrize("at_once", [True, False])
def test_an_overlapping_export_stops_the_run(shop, at_once):
    shop.sales("_1", "1,a,2024-01-05,10", "2,b,2024-01-06,20", "2,b,2024-01-06,20")
    if not at_once:
        shop.run()
    shop.sales("_2", "2,b,2024-01-06,20", "2,b,2024-01-06,20", *[f"{n},a,2024-01-07,1" for n in range(3, 9)])
    with pytest.raises(DataError, match=r"(?s)sales_2.csv repeats 2 rows of data/sales_1.csv.*replace_by: day"):
        shop.run()
    shop.declare(source="replace_by: day")
    shop.run()
    assert shop.rows("select count(*), sum(amount) from core.sales") == [(9, 56)]
    shop.declare()
    with pytest.raises(DataError, match="counted twice"):
        shop.run()


def test_rows_are_accounted_for(shop):
    shop.declare(source="max_rejects: 2", fact="grain: id")
    shop.sales("_2", "3,a,2024-01-07,30", "3,a,2024-01-07,30", ",a,2024-01-07,1", "4,a,2024-01-07,lots")
    shop.run()
    counts = "select rows_read, rows_loaded, rows_collapsed, rows_rejected from meta.files where path like '%_2.csv'"
    assert shop.rows(counts) == [(4, 1, 1, 2)]
    assert shop.rows("select source, file, line, column_name from meta.rejects order by line") == [
        ("sales", "data/sales_2.csv", 4, "id"),
        ("sales", "data/sales_2.csv", 5, "amount"),
    ]


def test_unload_brings_back_what_a_file_superseded(shop):
    shop.declare(fact="grain: id")
    shop.run()
    shop.sales("_2", "2,x,2030-01-06,99")
    shop.run()
    assert shop.amounts() == [(1, 10), (2, 99)]
    shop.wh.unload("sales_2.csv")
    assert shop.run().status == "unchanged"
    assert shop.amounts() == FIRST
    assert shop.rows("select count(*) from core.dim_product where is_inferred") == [(0,)]
    assert shop.rows("select max(year) from core.dim_date") == [(2024,)]
    shop.wh.unload("data/sales_2.csv", undo=True)
    assert shop.amounts() == [(1, 10), (2, 99)]
    with pytest.raises(UsageError, match=r'Did you mean "data/sales_\d.csv"'):
        shop.wh.unload("data/sales_9.csv")
    with pytest.raises(UsageError, match="nothing to undo"):
        shop.wh.unload("data/sales_2.csv", undo=True)
    shop.wh.unload("data/sales_2.csv")
    with pytest.raises(UsageError, match=r"unloaded already\. Add --undo"):
        shop.wh.unload("data/sales_2.csv")
    assert "failed" not in [run["status"] for run in shop.wh.status()["runs"]]


def test_a_full_refresh_does_not_drop_rows_it_cannot_read_again(shop):
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.run()
    shop.run(full_refresh=True)
    (shop.folder / "data/sales_1.csv").unlink()
    with pytest.raises(DataError, match=r"2 rows came from files that are gone or overwritten: data/sales_1\.csv"):
        shop.run(full_refresh=True)
    shop.run(full_refresh=True, unreadable="keep")
    assert shop.amounts() == [*FIRST, (3, 30)]
    shop.run(full_refresh=True, unreadable="drop")
    assert shop.amounts() == [(3, 30)]


def test_a_changed_declaration_never_mixes_meanings(shop):
    shop.run()
    shop.edit('amount: "decimal(12,2)"', 'amount: {type: "decimal(12,2)", from: id}')
    shop.run()
    assert shop.amounts() == [(1, 1), (2, 2)]
    (shop.folder / "data/sales_1.csv").unlink()
    shop.declare()
    with pytest.raises(DataError, match="declaration has changed"):
        shop.run()


def test_rows_whose_files_are_gone_survive_any_change_of_the_star(shop):
    shop.run()
    shop.archive()
    for old, new in [
        ("key: [product_id]", "key: [product_id]\n    history: true"),
        ("facts:\n  sales:", "facts:\n  orders:"),
        ("facts:\n  orders:", "facts:\n  copy: {from: sales}\n  sales:"),
        ("  copy: {from: sales}\n", ""),
        ("    history: true\n", ""),
        ("    time: sold_on\n", ""),
    ]:
        shop.edit(old, new)
        shop.run()
    assert shop.rows("select id, amount, product_name from core.sales order by 1") == [
        (1, 10, "Apple"),
        (2, 20, "Bread"),
    ]
    assert shop.rows("select table_name from duckdb_tables() where schema_name in ('core', 'staging') order by 1") == [
        *[("dim_date",), ("dim_product",), ("fact_sales",), ("products",)]
    ]
    shop.edit("sources:\n  sales:", "sources:\n  sold:")
    shop.edit("from: sales", "from: sold")
    shop.edit("data/sales", "data/sold")
    shop.write("data/sold.csv", "id,product_id,sold_on,amount\n3,a,2024-01-07,30\n")
    with pytest.raises(DataError, match=r"(?s)staging\.sales would lose 2 rows.*no longer declared"):
        shop.run()


def test_no_file_on_first_load(empty_shop):
    with pytest.raises(DataError, match=r"No file matches data/sales\*\.csv"):
        empty_shop.run()
    assert not empty_shop.wh.database.exists()


def test_the_date_in_a_name_can_be_a_column(wh, write):
    for day in ("2024-01-31", "2024-02-29"):
        write(f"stock_{day}.csv", "item,count\na,1\n")
    write(
        "etl/stock.yml",
        """
        sources: {stock: {path: stock_*.csv, columns: {item: text, count: integer}}}
        facts: {stock: {from: stock, time: _file_date}}
        """,
    )
    wh.run()
    assert wh.sql("select date_key from core.fact_stock order by 1").fetchall() == [(20240131,), (20240229,)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("s_2024-03-04.csv", (2024, 3, 4)),
        ("s20240304T0900.csv", (2024, 3, 4)),
        ("s_202403041530.csv", (2024, 3, 4)),
        ("s_202403.csv", (2024, 3, 1)),
        ("2024/03/04/s.csv", (2024, 3, 4)),
        ("Sales March 2024.csv", (2024, 3, 1)),
        ("s_4-Mar-2024.csv", (2024, 3, 4)),
        ("s_04.03.2024.csv", (2024, 3, 4)),
        ("s_03-24-2024.csv", (2024, 3, 24)),
        ("s_2024_Q3.csv", (2024, 7, 1)),
        ("s_2024.csv", (2024, 1, 1)),
        ("s_03.csv", None),
        ("s_1234567.csv", None),
    ],
)
def test_dates_in_names(name, expected):
    assert file_dates([name], order_matters=True) == {name: expected and dt.date(*expected)}


def test_an_ambiguous_date_in_a_name_is_not_guessed():
    with pytest.raises(DataError, match="day or its month first"):
        file_dates(["s_03-04-2024.csv"], order_matters=True)
