"""Public files, against their published answers."""

import csv
import json
from decimal import Decimal

import pytest

from warehouse.engine.render import Sql, compose
from warehouse.errors import DataError
from warehouse.intake.read import read_file
from warehouse.project.sources import FileFormat

AS_WRITTEN = {"type": "text", "trim": False}
POLLOCK_FAILURES = {
    "file_multitable_less": "line 85: this looks like the header of another table",
    "file_no_payload": "is empty",
    "row_extra_quote5_col5": "line 6: a quote",
    "row_less_sep_row5_col3": "line 6: .* has 8 fields, but the header has 9",
}


@pytest.fixture
def totals(read, db):
    def totals(select, columns, *paths, **settings):
        return db.rows(compose("select {} from {}", Sql(select), read(columns, *paths, **settings).rows))[0]

    return totals


def test_csv_spectrum(datasets, load):
    cases = sorted((datasets / "csv_spectrum/json").iterdir())
    assert len(cases) == 11
    for case in cases:
        expected = json.loads(case.read_text(encoding="utf-8"))
        rows = load(dict.fromkeys(expected[0], "text"), datasets / f"csv_spectrum/csvs/{case.stem}.csv")
        assert rows == [tuple(value or None for value in row.values()) for row in expected], case.stem


def test_pollock(datasets, load):
    with (datasets / "pollock/clean/source.csv").open(encoding="utf-8", newline="") as text:
        columns = dict.fromkeys(next(csv.reader(text)), AS_WRITTEN)
    for path in sorted((datasets / "pollock/csv").iterdir()):
        if path.stem in POLLOCK_FAILURES:
            with pytest.raises(DataError, match=POLLOCK_FAILURES[path.stem]):
                load(columns, path)
            continue
        header = path.stem != "file_no_header"
        with (datasets / "pollock/clean" / path.name).open(encoding="utf-8", newline="") as text:
            expected = [tuple(value or None for value in row) for row in csv.reader(text)][header:]
        assert load(columns, path, header=header) == expected, path.stem


def test_online_retail(datasets, totals):
    columns = {"invoice_no": "text", "quantity": "integer", "unit_price": "decimal(12,3)", "customer_id": "integer"}
    assert totals(
        "count(*), count(distinct invoice_no), sum(quantity * unit_price), count(*) - count(customer_id)",
        columns | {"invoice_date": "timestamp"},
        datasets / "online_retail/online_retail.csv.gz",
    ) == (541_909, 25_900, Decimal("9747747.934"), 135_080)


def test_superstore(datasets, totals):
    assert totals(
        "count(*), sum(sales), min(order_date)::text",
        {"sales": "decimal(12,4)", "order_date": "date", "product_name": "text"},
        datasets / "superstore/Sample - Superstore.csv",
    ) == (9994, Decimal("2297200.8603"), "2014-01-03")


def test_northwind(datasets, totals, read):
    money = "decimal(12,2)"
    lines = {"unit_price": money, "quantity": "integer", "discount": money}
    lines["amount"] = {"type": "decimal(14,4)", "sql": "unit_price * quantity * (1 - discount)"}
    for path in ("northwind/order_details.csv", "northwind_ragged/order-details.csv"):
        assert totals("count(*), sum(amount)", lines, datasets / path) == (2155, Decimal("1265793.0395"))
    orders = {"freight": money, "shipped_date": "date"}
    found = totals("sum(freight), count(*) - count(shipped_date)", orders, datasets / "northwind/orders.csv")
    assert found == (Decimal("64942.69"), 21)
    counts = read(orders, datasets / "northwind_ragged/orders.csv", max_rejects=176).row_counts[1]
    assert (counts.read, counts.rejected) == (830, 176)


def test_air_quality(datasets, totals):
    path = datasets / "european_csv/AirQualityUCI.csv"
    with path.open(encoding="utf-8", newline="") as text:
        written = [row["T"] for row in csv.DictReader(text, delimiter=";") if row["T"] not in ("", "-200")]
    assert totals(
        "count(*), min(date + time)::text, sum(t)",
        {"date": "date", "time": "time", "t": "decimal(4,1)"},
        path,
        nulls=-200,
    ) == (9357, "2004-03-10 18:00:00", sum(Decimal(each.replace(",", ".")) for each in written))


@pytest.mark.parametrize(
    ("name", "layout", "select", "expected"),
    [
        ("european_csv/btw21_briefwahl_alter_geschlecht.csv", "table", "count(*), max(Summe)", (126, 46_854_508)),
        ("imbalanced/mammography.csv", "table", "count(*), count_if(column7 = '''1''')", (11_183, 260)),
        ("groceries/groceries_baskets.csv", "baskets", "count(distinct basket), count(distinct item)", (9835, 169)),
        ("fimi/chess.dat", "baskets", "count(distinct basket), count(*)", (3196, 3196 * 37)),
        ("sequences/BMS1.txt", "sequences", "count(distinct sequence), count(distinct item)", (59_601, 497)),
    ],
)
def test_undeclared(name, layout, select, expected, datasets, db):
    table, *_ = read_file(db, datasets / name, FileFormat.parse({"layout": layout}))
    assert db.rows(compose("select {} from {}", Sql(select), table)) == [expected]
