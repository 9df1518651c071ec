"""A draft from the first month of a public set takes all later months unedited, and has the totals of the whole."""

import csv
import gzip
import os
import re
import shutil
from collections import Counter, defaultdict
from decimal import Decimal
from typing import NamedTuple

import pytest


class Export(NamedTuple):
    path: str
    date: str  # the header of the column to split by
    month: str  # a pattern for its values, with the groups `y` and `m`
    measures: dict[str, str]  # headers, by the names that the draft gives them
    by: dict[str, str]  # likewise: columns whose every value must keep its own totals
    delimiter: str = ","


ISO, US = r"(?P<y>\d{4})-?(?P<m>\d\d)", r"(?P<m>\d+)/\d+/(?P<y>\d{4})"
EXPORTS = {
    "online_retail": Export(
        "online_retail/online_retail.csv.gz",
        "InvoiceDate",
        ISO,
        {"quantity": "Quantity", "unit_price": "UnitPrice"},
        {"country": "Country"},
    ),
    "superstore": Export(
        "superstore/Sample - Superstore.csv",
        "Order Date",
        US,
        {"sales": "Sales", "profit": "Profit", "quantity": "Quantity"},
        {"product_id": "Product ID", "segment": "Segment", "category": "Category", "city": "City"},
    ),
    "air": Export(
        "european_csv/AirQualityUCI.csv",
        "Date",
        r"\d+/(?P<m>\d+)/(?P<y>\d{4})",
        {"co_gt": "CO(GT)", "t": "T", "ah": "AH"},
        {},
        ";",
    ),
    "passengers": Export("timeseries/airline-passengers.csv", "Month", ISO, {"passengers": "Passengers"}, {}),
    "sunspots": Export("timeseries/monthly-sunspots.csv", "Month", ISO, {"sunspots": "Sunspots"}, {}),
    "carbon": Export("timeseries/co2_weekly.csv", "date", ISO, {"co2": "co2"}, {}),
}
SLOW = "online_retail", "sunspots"  # half a million rows; 2,820 files


def read(path, delimiter=","):
    """The header and rows. Latin-1 gives back every byte as it was."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="latin-1", newline="") as file:
        header, *rows = (row for row in csv.reader(file, delimiter=delimiter) if any(row))
    return header, rows


def write_months(folder, name, header, rows, month_of, delimiter=","):
    """Writes a file for each month, the first in `folder` and the rest in its sibling `later`."""
    months = defaultdict(list)
    for row in rows:
        months[month_of(row)].append(row)
    for month, of_month in months.items():
        path = (folder if month == min(months) else folder.with_name("later")) / f"{name}_{month}.csv"
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="latin-1", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([header, *of_month])


def month_in(text, pattern):
    found = re.match(pattern, text)
    return f"{found['y']}-{found['m']:0>2}"


def draft_and_load_the_rest(init, tmp_path, *flags):
    star = init("exports", *flags)
    for path in (tmp_path / "later").iterdir():
        path.rename(tmp_path / "exports" / path.name)
    star.run()
    return star


@pytest.mark.parametrize("name", EXPORTS)
def test_a_flat_export(name, init, datasets, tmp_path):
    if name in SLOW and os.environ.get("HYPOTHESIS_PROFILE") != "thorough":
        pytest.skip("runs with HYPOTHESIS_PROFILE=thorough")
    export = EXPORTS[name]
    header, rows = read(datasets / export.path, export.delimiter)
    date = header.index(export.date)
    write_months(
        tmp_path / "exports", name, header, rows, lambda row: month_in(row[date], export.month), export.delimiter
    )
    star = draft_and_load_the_rest(init, tmp_path)

    assert star.one(f"select count(*), count(date) from core.{name}") == (len(rows), len(rows))
    assert export.measures.keys() <= star.facts[name]["measures"].keys()
    for measure, measure_header in export.measures.items():
        at = header.index(measure_header)
        numbers = [Decimal(row[at].replace(",", ".") or 0) for row in rows]
        assert star.one(f"select sum({measure}) from core.{name}") == sum(numbers)
        for column, column_header in export.by.items():
            expected, group = Counter(), header.index(column_header)
            for row, number in zip(rows, numbers, strict=True):
                expected[row[group]] += number
            assert dict(star.rows(f"select {column}, sum({measure}) from core.{name} group by 1")) == expected


def test_orders_and_their_lines(init, datasets, tmp_path):
    split = shutil.ignore_patterns("orders.csv", "order_details.csv")
    shutil.copytree(datasets / "northwind", tmp_path / "exports", ignore=split)
    header, orders = read(datasets / "northwind/orders.csv")
    months = {row[0]: month_in(row[header.index("order_date")], ISO) for row in orders}
    for name in ("orders", "order_details"):
        write_months(tmp_path / "exports", name, *read(datasets / f"northwind/{name}.csv"), lambda row: months[row[0]])
    star = draft_and_load_the_rest(init, tmp_path)
    assert star.one("select count(*), sum(amount) from core.order_details") == (2155, Decimal("1265793.0395"))
    assert star.one("select count(*), sum(freight) from core.orders") == (830, Decimal("64942.69"))


def test_orders_with_malformed_rows(init, datasets, tmp_path):
    """The orders that have a field too many are rejected, and their lines still count."""
    header, orders = read(datasets / "northwind_ragged/orders.csv")
    months = {row[0]: month_in(row[header.index("orderDate")], ISO) for row in orders}
    for name in ("orders", "order-details"):
        table = read(datasets / f"northwind_ragged/{name}.csv")
        write_months(tmp_path / "exports", name, *table, lambda row: months[row[0]])
    star = draft_and_load_the_rest(init, tmp_path, "--max-rejects", 200)
    freights = [Decimal(row[header.index("freight")]) for row in orders if len(row) == len(header)]
    assert star.one("select count(*), sum(amount) from core.order_details") == (2155, Decimal("1265793.0395"))
    assert star.one("select count(*), sum(freight) from core.orders") == (830 - 176, sum(freights))
