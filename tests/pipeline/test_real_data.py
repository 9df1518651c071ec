"""Published totals of public data sets, through a whole run."""

import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from benchmarks.data import write_complete_journey
from warehouse import DataError

RETAIL = """
sources:
  lines:
    path: online*/**/*.csv*
    columns:
      InvoiceNo: text
      StockCode: text
      Description: {{type: text, trim: false}}
      Quantity: integer
      InvoiceDate: timestamp
      UnitPrice: decimal(12,3)
      CustomerID: integer
    {more}
dimensions:
  product: {{from: lines, key: StockCode, attributes: [Description], on_conflict: {on_conflict}}}
  customer: {{key: CustomerID}}
facts:
  sales: {{from: lines, time: InvoiceDate, dimensions: {{product: StockCode, customer: CustomerID}}}}
"""


def test_complete_journey(wh):
    example = Path(__file__).parents[2] / "examples/complete_journey"
    for folder in ("etl", "marts"):
        shutil.copytree(example / folder, wh.directory / folder)
    write_complete_journey(wh.directory / "data")
    wh.run()
    facts = wh.sql("""
        select
            count(*), count(distinct basket_id), sum(sales_value), count(*) filter (is_inferred),
            (select (count(*), count(*) filter (not is_inferred)) from core.dim_household where household_key > 0),
            (select count(*) from baskets.products),
            (select count(*) from baskets.types_itemsets),
            (select (count(*), count(distinct cluster)) from households.segments)
        from core.fact_sales join core.dim_product using (product_key)
    """)
    assert facts.fetchall() == [(1_469_307, 155_848, Decimal("4596039.58"), 4836, (2469, 801), 2092, 33_919, (2469, 5))]


def test_online_retail_and_then_its_daily_files(wh, write, datasets):
    folder = wh.directory / "online_retail"
    folder.mkdir()
    shutil.copy(datasets / "online_retail/online_retail.csv.gz", folder)
    write("etl/retail.yml", RETAIL.format(more="", on_conflict="stop"))
    with pytest.raises(DataError, match=r"two values for Description.*650 keys"):
        wh.run()
    write("etl/retail.yml", RETAIL.format(more="", on_conflict="most_frequent"))
    wh.run()
    totals = """
        select count(*), count(distinct InvoiceNo), sum(Quantity * UnitPrice), count(*) - count(CustomerID)
        from core.sales
    """
    expected = [(541_909, 25_900, Decimal("9747747.934"), 135_080)]
    assert wh.sql(totals).fetchall() == expected

    shutil.copytree(datasets / "online_retail/by-day", folder / "by-day", copy_function=shutil.copyfile)
    with pytest.raises(DataError, match="replace_by: day"):
        wh.run()
    write("etl/retail.yml", RETAIL.format(more="replace_by: day", on_conflict="most_frequent"))
    wh.run()
    assert wh.sql(totals).fetchall() == expected
    assert wh.sql("select count(*) from core.fact_sales where _file > 1").fetchall() == [(7419,)]
