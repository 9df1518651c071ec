import csv
import json

import duckdb
import pytest

from warehouse import Warehouse
from warehouse.errors import UsageError, WarehouseError
from warehouse.serve import files
from warehouse.serve.export import MANIFEST


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_reads_back_as_it_is(demo, out, cli):
    done = cli("export", out, "--project", demo)
    assert (done.status, "core.fact_sales" in done.out) == (0, True)
    wh, tables = Warehouse(demo), {}
    for file, table in json.loads((out / MANIFEST).read_text()).items():
        tables.setdefault(table, []).append(str(out / file))
    assert {"core.dim_product", "merchandising.baskets", "meta.catalog"} < tables.keys()
    assert len(tables["core.fact_sales"]) == 24
    for table, paths in tables.items():
        read = f"from read_parquet({paths}, hive_partitioning = false)"
        assert wh.sql(f"({read} except all from {table}) union all (from {table} except all {read})").fetchall() == []


def test_repeating_replaces_its_own_files_and_no_others(shop, write, out):
    shop.run()
    shop.export(out, partition="day")
    assert "core/fact_sales/date_year=2024/date_month=1/date_day=5/data_0.parquet" in contents(out)
    mine = write("out/core/fact_sales/date_year=2024/date_month=1/notes.txt", "mine")
    (shop.directory / "marts/shop/totals.sql").rename(shop.directory / "marts/shop/a%b=c.sql")
    shop.run()
    shop.export(out)
    query = f"select id, date_year, date_month from '{out}/core/fact_sales/**/*.parquet' order by id"
    assert duckdb.sql(query).fetchall() == [(1, 2024, 1), (2, 2024, 2), (3, 0, 0)]
    assert mine.read_text() == "mine"
    assert [path.name for path in (out / "shop").iterdir()] == ["a%25b%3Dc.parquet"]

    before = contents(out).keys()
    shop.export(out, select="core.sales")
    assert contents(out).keys() == before | {"core/sales.parquet"}


def test_refusals_and_failures_change_nothing(shop, write, out, monkeypatch):
    with pytest.raises(UsageError, match="warehouse run"):
        shop.export(out)
    shop.run()
    with pytest.raises(UsageError, match=r'Did you mean "shop\.totals"'):
        shop.export(out, select="shop.total")
    shop.export(out, select="core")
    write("out/shop/totals.parquet", "mine")
    before = contents(out)
    with pytest.raises(UsageError, match="is a file"):
        shop.export(out / "shop/totals.parquet")
    with pytest.raises(UsageError, match="not written by an export"):
        shop.export(out)
    with monkeypatch.context() as patch, pytest.raises(WarehouseError, match="Cannot export"):
        patch.setitem(files.SAVERS, ".parquet", lambda rows, path: (path / "nowhere").touch())
        shop.export(out, select="core")
    assert contents(out) == before

    write(f"out/{MANIFEST}", '{"../data/products.csv": "core.dim_product"}')
    with pytest.raises(UsageError, match="damaged"):
        shop.export(out, format="csv")


def test_csv_is_for_spreadsheets(shop, out):
    shop.run()
    shop.export(out, format="csv")
    assert ["'=1+1", "20.00"] in csv.reader((out / "shop/totals.csv").read_text().splitlines())
    assert (out / "core/fact_sales.csv").is_file()
