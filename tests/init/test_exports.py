"""Exports in the shapes that businesses get them."""

import datetime as dt
import random
import zipfile
from collections import Counter
from decimal import Decimal

import pytest
import xlsxwriter

from warehouse.project.sources import FileFormat


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""])


def shop_month(month, totals, most_lines=3):
    """Orders as Shopify exports them: the order's own fields are on its first line only."""
    rng, rows, prices = random.Random(month), [], {"Mug": 12, "Cap": 15, "Tee": 20, "Pin": 3}
    for order in range(month * 100, month * 100 + 60):
        items, buyer = rng.sample(sorted(prices), rng.randint(1, most_lines)), rng.randrange(25)
        if most_lines > 1 and order % 3 == 0:
            items = ["Mug", "Pin"]  # a pair for the rules to find
        at = f"2024-{month:02}-{order % 28 + 1:02} 21:15:00 -0700"
        total = sum(prices[item] for item in items) + 5
        totals.update(orders=1, lines=len(items), total=total)
        for number, item in enumerate(items):
            own = ["paid", "USD", 5, total, f"'0{2100 + buyer}"] if number == 0 else [""] * 5
            rows.append([f"#{order}", f"c{buyer}@example.com", *own, at, 1, item, prices[item], "", "0.00"])
    header = "Name,Email,Financial Status,Currency,Shipping,Total,Billing Zip,Created at,"
    return table(header + "Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem discount", rows)


@pytest.mark.parametrize("most_lines", [1, 3])
def test_a_shopify_export(most_lines, init, write):
    totals = Counter()
    write("orders_export_1.csv", shop_month(4, totals, most_lines))
    star = init("orders_export_1.csv")
    write("orders_export_2.csv", shop_month(5, totals))
    star.run()
    assert star.one("select count(*), sum(total), max(date_day) from core.orders") == (120, totals["total"], 28)
    assert star.one("select count(*), count(financial_status), sum(amount) from core.order_lines") == (
        totals["lines"],
        totals["lines"],
        totals["total"] - 5 * 120,
    )
    assert star.one("select count(*), min(email) from starter.segments") == (25, "c0@example.com")
    if most_lines > 1:
        assert (star.models["rules"]["basket"], star.models["rules"]["item"]) == (["name", "date"], "lineitem_name")
        assert star.one("select count(*) from starter.rules") > 0


def test_shopify_exports_that_overlap(init, write):
    totals = Counter()
    april, may = shop_month(4, totals), shop_month(5, totals)
    write("in/orders_export_1.csv", april)
    write("in/orders_export_2.csv", april + may.partition("\n")[2])
    star = init("in")
    assert star.one("select count(*), sum(total) from core.orders") == (120, totals["total"])
    assert star.one("select count(*) from core.order_lines") == totals["lines"]


@pytest.mark.parametrize("changed", [30, -1])
def test_overlapping_exports_whose_orders_were_refunded_since(changed, init, write):
    totals = Counter()
    april, may = shop_month(4, totals), shop_month(5, totals)
    refunded = april.replace("paid", "refunded", changed)
    write("in/orders_export_1.csv", april)
    write("in/orders_export_2.csv", refunded + may.partition("\n")[2])
    assert init("in").one(
        "select count(*), count(*) filter (financial_status = 'refunded') > 0 from core.order_lines"
    ) == (totals["lines"], True)


def test_codes_are_told_by_their_values_or_flagged(init, write):
    rng = random.Random(0)
    rows = [
        (rng.choice([10, 200, 310]), rng.choice([800, 4100, 10000]), 37040044, rng.randint(1, 4), 2.5)
        for _ in range(40)
    ]
    write("ledger.csv", table("cost_center,konto,blz,kasse,amount", rows))
    star = init("ledger.csv")
    assert list(star.facts["ledger"]["measures"]) == ["kasse", "amount"]
    assert star.out.count("it is taken for a code") == 3
    assert "measures.kasse: it is summed as a count" in star.out


def test_first_line_fields_are_found_without_known_names(init, write):
    rows = [(f"R{n // 2}", *(("", "") if n % 2 else ("web", n)), "ab"[n % 2], 1) for n in range(12)]
    write("till.csv", table("ref,channel,postage,article,qty", rows))
    star = init("till.csv")
    assert star.one("select count(channel), sum(qty) from core.till") == (12, 12)
    assert star.one("select count(*), sum(postage) from core.orders") == (6, 30)


def test_debits_and_credits_stay_on_their_own_lines(init, write):
    rows = [(f"J{n // 2}", *(("cash", "", 5) if n % 2 else ("rent", 5, ""))) for n in range(12)]
    write("journal.csv", table("entry,account,debit,credit", rows))
    totals = init("journal.csv").rows("select account, sum(debit), sum(credit) from core.journal group by 1 order by 1")
    assert totals == [("cash", None, 30), ("rent", 30, None)]


def test_codes_are_never_summed(init, write):
    rows = [
        (n // 3, n % 3 + 1, 4242 + n % 4 * 991, 5411, n % 2 + 1, 7001 + n % 5, 101 + n, n % 4, 5) for n in range(18)
    ]
    write("payments.csv", table("order_id,rank,Card Last4,MCC,Store,terminal,slip,guests,Amount", rows))
    star = init("payments.csv")
    assert list(star.facts["payments"]["measures"]) == ["guests", "amount"]
    assert "terminal: it is taken for a code" in star.out


# fmt: off
COLUMNS = [  # a header, its values, what they are loaded as, and part of the comment on the column
    ("Order Date", "45365|45390", "2024-03-14|2024-04-08", "serial dates"),
    ("Sent", "24-Mar-14|24-Apr-02", "2024-03-14|2024-04-02", "year first"),
    ("Due", "24.03.14|24.04.02", "2024-03-14|2024-04-02", "year first"),
    ("Ship Date", "20240131|20240231", "20240131|20240231", "20240231 is not a date"),
    ("Month", "Jan-24|Feb-24", "2024-01-01|2024-02-01", "month and year"),
    ("注文日", "2024年3月14日|2024年3月15日", "2024-03-14|2024-03-15", None),
    ("Paid Date", "W12/24|W13/24", "W12/24|W13/24", "stays text"),
    ("Season", "2009-10|2010-11", "2009-10|2010-11", "may be a fiscal year"),
    ("Fee", "000012.50|000003.00", "12.50|3.00", "two decimals at most"),
    ("Weight", "5 kg|1.5 kg", "5 kg|1.5 kg", "stays text"),
    ("Order ID", '="0001"|="0002"', "0001|0002", None),
    ("EAN", "5.01235E+12|96385074", "5.01235E+12|96385074", "lost its last digits"),
    ("Volgnr", "000000000000001201|000000000000001202", "000000000000001201|000000000000001202", None),
]
# fmt: on


def test_columns_are_typed_or_marked(init, write):
    headers, written, loaded, comments = zip(*COLUMNS, strict=True)
    write("sheet.csv", table(",".join(headers), zip(*(each.split("|") for each in written), strict=True)))
    star = init("sheet.csv")
    for name, values, comment in zip(star.sources["sheet"]["columns"], loaded, comments, strict=True):
        assert star.rows(f'select "{name}"::text from core.sheet order by order_id') == [
            (v,) for v in values.split("|")
        ]
        said = [line for line in star.out.splitlines() if f"columns.{name}:" in line]
        assert [comment in line for line in said] == [True] * bool(comment), name


@pytest.mark.parametrize(("value", "doubt"), [("24.03.14", "the day first"), ("12.500", "three decimals")])
def test_a_reading_that_nothing_confirms_is_marked(value, doubt, cli, write):
    write("sales.csv", f"item,x\ntea,{value}\n")
    assert f'it takes "{value}" to have {doubt}' in cli("init", "project", "--from", "sales.csv").out


def test_money_with_commas_before_three_digits_is_in_thousands(init, write):
    write("statement.csv", 'Details,Amount\nRent,"45,000"\nData,"2,500"\n')
    star = init("statement.csv")
    assert (star.one("select sum(amount) from core.statement"), "set decimal" in star.out) == (47500, True)


def test_text_after_a_date_is_marked(cli, write):
    write("trades.csv", "Date,Amount\n03/14/2024,1\n03/26/2024,2\n04/16/2024 as of 04/15/2024,3\n")
    assert "has text after the date" in cli("init", "project", "--from", "trades.csv").out


def test_a_percentage_is_taken_off_the_amount(init, write):
    write("sales.csv", "Quantity,Unit Price,Discount\n2,10.00,10%\n1,4.00,0%\n1,10.00,25%\n")
    assert init("sales.csv").one("select sum(amount) from core.sales") == Decimal("29.5")


def test_spend_is_in_the_one_currency_that_all_rows_have(init, write):
    rows = [(f"2024-03-{n + 1:02}", *((1500, "jpy") if n % 3 else (10, "usd")), 10, "usd", f"c{n}") for n in range(24)]
    write("payments.csv", table("Created,Amount,Currency,Converted Amount,Converted Currency,Customer ID", rows))
    star = init("payments.csv")
    assert star.rows("select distinct spend from starter.customers") == [(10,)]
    assert "measures.amount: it is in several currencies, so add it up only by currency" in star.out


def test_mixed_currency_signs_get_a_column(init, write):
    write("sales.csv", "Item,Amount\nTea,$10.00\nTea,€10.00\nTea,¥1500\n")
    star = init("sales.csv")
    assert dict(star.rows("select amount_currency, amount from core.sales")) == {"$": 10, "€": 10, "¥": 1500}
    assert "add it up only by amount_currency" in star.out


@pytest.mark.parametrize(
    ("written", "zone"),
    [
        ("2024-03-31 21:15:00 -0700", "America/Los_Angeles"),
        ('"Mar 31, 2024 9:15:00 PM PDT"', "America/Los_Angeles"),
        ("2024-03-31T00:15:00+05:30", "Asia/Kolkata"),
    ],
)
def test_days_are_those_of_the_files_own_zone(written, zone, init, write):
    write("orders.csv", f"Created at,Total\n{written},20\n")
    star = init("orders.csv")
    assert star.one("select date from core.orders") == dt.date(2024, 3, 31)
    assert f"timezone: {zone}" in (star.directory / "warehouse.yml").read_text()


def test_settings_that_exist_are_kept_and_the_zone_is_marked(init, write):
    write("project/warehouse.yml", "threads: 1\n")
    write("orders.csv", "Created at,Total\n2024-03-31 21:15:00 -0700,20\n")
    assert "created_at: it has" in init("orders.csv").out


def test_a_missing_model_is_explained(init, write):
    write("sales.csv", "order_id,customer_id,amount\n1,1,5\n1,1,6\n2,2,7\n2,2,8\n")
    out = init("sales.csv").out
    assert "starter.rules is not drafted, since no column names an item" in out
    assert "starter.segments is not drafted, since it takes 20 customers" in out


@pytest.mark.parametrize("extra", ["Weekday", "Fiscal Week"])
def test_a_calendar_is_no_fact(extra, init, write):
    write("in/calendar.csv", table(f"Date,Year,{extra}", [(f"2024-01-{n:02}", 2024, n // 7) for n in range(1, 29)]))
    write("in/sales.csv", "day,amount\n2024-01-15,5\n")
    star = init("in")
    assert list(star.facts) == ["sales"]
    if extra == "Weekday":
        assert (list(star.sources), "it is a calendar" in star.err) == (["sales"], True)
    else:
        assert star.one("select calendar_fiscal_week, date_day from core.sales") == (2, 15)


def test_snowflaked_attributes_have_short_names(init, cli, write):
    write("in/categories.csv", "CategoryKey,CategoryName\n1,Bikes\n2,Clothing\n")
    write("in/subcategories.csv", "SubcategoryKey,SubcategoryName,CategoryKey\n1,Road,1\n2,Caps,2\n3,Socks,2\n")
    write("in/products.csv", "ProductKey,ProductName,SubcategoryKey\n1,Racer,1\n2,Cap,2\n3,Sock,3\n4,Tourer,1\n")
    write("in/sales.csv", "day,ProductKey,amount\n2024-01-01,1,900\n2024-01-01,2,9\n2024-01-02,3,4\n")
    star = init("in")
    assert star.one("select product_name, subcategory_name, category_name from core.sales where amount = 9") == (
        "Cap",
        "Caps",
        "Clothing",
    )
    cube = cli("cube", "sales", "--project", "project", "--by", "category_name", "--format", "json").json()
    assert {row["category_name"]: float(row["amount"]) for row in cube}["Clothing"] == 13


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


def test_a_workbook_with_a_sheet_for_each_month_and_a_lookup(init, tmp_path):
    def month(number):
        return [["Date", "Product ID", "Amount"], [f"2024-0{number}-01", 1, number], [f"2024-0{number}-02", 2, 10]]

    products = [["Product ID", "Name"], [1, "Tea"], [2, "Bun"]]
    workbook(tmp_path / "shop.xlsx", Sales01=month(1), Sales02=month(2), Products=products)
    star = init("shop.xlsx")
    workbook(tmp_path / "shop.xlsx", Sales01=month(1), Sales02=month(2), Sales03=month(3), Products=products)
    star.run()
    assert dict(star.rows("select product_name, sum(amount) from core.sales group by 1")) == {"Tea": 6, "Bun": 30}


@pytest.mark.parametrize("summary", ["All", "Halbjahr"])
def test_a_later_sheet_loads_and_a_summary_does_not(summary, init, tmp_path):
    def months(*numbers):
        return [
            ["Date", "Item", "Amount"],
            *([f"2024-0{n}-0{day}", "Tea", 10.27 * n] for n in numbers for day in (1, 2)),
        ]

    others = {summary: months(1, 2), "Notes": [["Note", "By"], ["late", "Ann"]], "Blank": []}
    workbook(tmp_path / "sales.xlsx", Jan=months(1), Feb=months(2), **others)
    star = init("sales.xlsx")
    assert f"{summary} is left out, since its numbers are the sum of the others" in star.out
    workbook(tmp_path / "sales.xlsx", Jan=months(1), Feb=months(2), Mar=months(3), **others)
    star.run()
    assert star.one("select count(*), sum(amount) from core.sales") == (6, Decimal("123.24"))


def test_an_archive_for_each_month(init, tmp_path):
    def archive(month):
        with zipfile.ZipFile(tmp_path / f"dump_2024-0{month}.zip", "w") as file:
            file.writestr(f"sales_0{month}.csv", f"day,store_id,amount\n2024-0{month}-01,1,{month}\n")
            file.writestr("stores.csv", "store_id,city\n1,Oslo\n2,Bergen\n")

    archive(1)
    star = init("dump_2024-01.zip")
    archive(2)
    star.run()
    assert star.one("select store_city, sum(amount) from core.sales group by 1") == ("Oslo", 3)


def test_a_column_for_each_month_becomes_rows(init, write):
    write("budget_2024.csv", "Store,Jan 2024,Feb 2024,Total\nEast,10,20,30\nWest,1,5,6\n")
    star = init("budget_2024.csv")
    write("budget_2025.csv", "Store,Jan 2025,Feb 2025,Mar 2025,Total\nEast,1,2,4,7\n")
    star.run()
    assert dict(star.rows("select date_year, sum(value) from core.budget group by 1")) == {2024: 36, 2025: 7}


def test_every_file_setting_is_a_flag(init, cli, write):
    assert [
        name for name in FileFormat.model_fields if f"--{name.replace('_', '-')}" not in cli("init", "--help").out
    ] == []
    write("songs.csv", "Top songs\nname,plays\n'a, b',3\n")
    star = init("songs.csv", "--quote", "single", "--skip-lines", 1, "--no-find-totals")
    assert star.rows("select name, plays from core.songs") == [("a, b", 3)]
    assert star.sources["songs"]["find_totals"] is False


def test_a_file_of_baskets_gets_rules(init, write):
    write("baskets.csv", "milk,bread\nmilk,bread,tea\ntea\nmilk,bread\n")
    assert init("baskets.csv", "--layout", "baskets").one("select max(count) from starter.rules") == 3
