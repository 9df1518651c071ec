"""What holds by chance in the first file costs no data in the next: the next loads whole, or the run stops."""

import pytest

from warehouse.errors import WarehouseError


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""])


def march(number):
    return f"2024-03-{number % 28 + 1:02}"


def test_a_code_that_happens_to_be_unique_is_no_grain(init, write):
    write("bank_1.csv", "date,code,amount\n2024-03-01,db,-3\n2024-03-14,cb,5\n")
    star = init("bank_1.csv")
    write("bank_2.csv", "date,code,amount\n2024-04-01,db,-7\n")
    star.run()
    assert star.one("select count(*), sum(amount) from core.bank") == (3, -5)


def test_a_number_named_like_its_file_is_no_grain_and_may_gain_decimals(init, write):
    write("sales_1.csv", "date,sales,rain\n2024-03-01,5,58.0\n")
    star = init("sales_1.csv")
    write("sales_2.csv", "date,sales,rain\n2024-04-01,5,0.5\n")
    star.run()
    assert star.one("select sum(sales), sum(rain) from core.sales") == (10, 58.5)


@pytest.mark.parametrize("lines_per_order", [1, 2])
def test_an_item_rung_up_twice_counts_twice(lines_per_order, init, write):
    header = "date,receipt_id,product_id,amount"
    write(
        "sales_1.csv", table(header, [(march(n // lines_per_order), n // lines_per_order, n % 7, 1) for n in range(40)])
    )
    star = init("sales_1.csv")
    write("sales_2.csv", table(header, [("2024-04-01", 99, 1, 1)] * 2))
    star.run()
    assert star.one("select sum(amount) from core.sales") == 42
    write("sales_3.csv", table(header, [("2024-03-01", 0, 0, 5)]))
    with pytest.raises(WarehouseError, match="sales_lines_in_two_files"):
        star.run()


def test_a_later_row_corrects_its_id_but_cannot_reuse_it(init, write):
    header = "id,date,status,amount"
    write("payments_1.csv", table(header, [(1, "2024-03-01", "open", 5), (2, "2024-03-02", "open", 6)]))
    star = init("payments_1.csv")
    write("payments_2.csv", table(header, [(2, "2024-03-02", "done", 7)]))
    star.run()
    write("payments_3.csv", table(header, [(1, "2024-04-01", "done", 20)]))
    with pytest.raises(WarehouseError, match=r'id "1" has date "2024-03-01" in \S*payments_1.csv, but "2024-04-01"'):
        star.run()
    assert star.one("select sum(amount) from core.payments") == 12

    star.edit("immutable: [date]", "immutable: []").run()
    assert star.one("select sum(amount) from core.payments") == 27
    star.edit("grain: [id]", "grain: [id, date]").run()
    assert star.one("select sum(amount) from core.payments") == 32


def test_no_later_row_relabels_earlier_ones(init, write):
    header, shelves = "date,item,category,event_type,amount", {"Mug": "Home", "Cap": "Wear"}
    rows = [(march(n), item, shelf, "Payment", 1) for n in range(20) for item, shelf in shelves.items()]
    write("items_1.csv", table(header, rows))
    star = init("items_1.csv")
    assert star.facts["items"]["omit"] == ["category"]
    later = [("2024-04-02", "Mug", "Gifts", "Payment", 1), ("2024-04-02", "Mug", "Gifts", "Refund", -1)]
    write("items_2.csv", table(header, later))
    star.run()
    loaded = star.rows("select date::text, item, item_category, event_type, amount from core.items")
    assert sorted(loaded) == sorted(rows + later)
    write("items_3.csv", table(header, [("2024-05-01", "Cap", shelf, "Payment", 1) for shelf in ("Hats", "Wear")]))
    with pytest.raises(WarehouseError, match='item "Cap" has two values for category'):
        star.run()


def test_line_numbers_complete_the_grain_and_products_give_the_price(init, write):
    header = "OrderDate,OrderNumber,ProductKey,OrderLineItem,OrderQuantity"
    write("in/sales_1.csv", table(header, [(march(n), f"A{n}", n % 2 + 1, 1, 2) for n in range(10)]))
    write("in/products_1.csv", "ProductKey,ProductName,ProductPrice,ProductCost\n1,Tea,1.50,1\n2,Bun,2.50,1\n")
    star = init("in")
    assert star.facts["sales"]["grain"] == ["order_number", "order_line_item"]
    assert list(star.facts["sales"]["measures"]) == ["order_quantity", "revenue", "cost", "profit", "margin"]
    write("in/sales_2.csv", table(header, [("2024-04-01", "A9", 1, 2, 1), ("2024-04-01", "A9", 1, 3, 1)]))
    star.run()
    assert star.one("select count(*), sum(revenue), sum(cost) from core.sales") == (12, 43, 22)
    write("in/products_2.csv", "ProductKey,ProductName,ProductPrice,ProductCost\n1,Tea,9.00,1\n")
    write("in/sales_3.csv", table(header, [("2099-01-01", "B1", 1, 1, 1)]))
    star.run()
    assert star.one("select sum(revenue) from core.sales") == 43 + 9


@pytest.mark.parametrize("name", ["products", "prices"])
def test_a_dated_price_list_gives_revenue_at_the_price_in_force(init, write, name):
    write("in/sales.csv", table("order_date,product_id,quantity", [(march(n), f"P{n % 3}", 1) for n in range(18)]))
    prices = [
        (f"P{n}", price, "" if n == 2 else 1, since)
        for n in range(3)
        for price, since in ((2, march(0)), (4, march(9)))
    ]
    write(f"in/{name}.csv", table("product_id,price,cost,valid_from", prices))
    if name == "prices":
        write("in/products.csv", "product_id,product_name\nP0,Tea\nP1,Bun\nP2,Jam\n")
    star = init("in")
    assert list(star.facts) == ["sales"]
    assert star.one("select sum(revenue), sum(profit) / (sum(profit) + sum(cost)) from core.sales") == (
        54,
        pytest.approx(2 / 3),
    )


def test_receipt_numbers_that_start_again_keep_their_charges(init, write):
    header = "date,order_no,product,shipping,amount"
    months = [[(f"2024-0{m}-01", n // 2, f"p{n % 3}", 1 + n // 2, 1) for n in range(6)] for m in (3, 4)]
    write("sales_1.csv", table(header, months[0]))
    star = init("sales_1.csv")
    write("sales_2.csv", table(header, months[1]))
    star.run()
    assert star.one("select count(*), sum(shipping) from core.orders") == (6, 12)


@pytest.mark.parametrize(
    ("header", "first", "later", "message"),
    [
        ("amount,currency", "5,USD", "5,EUR", "currency should be one of USD"),
        ("qty,price,discount", "1,20,0.5", "1,20,5", "discount should be at most 1"),
    ],
)
def test_what_the_amounts_rely_on_is_checked(header, first, later, message, init, write):
    write("sales_1.csv", f"{header}\n{first}\n")
    star = init("sales_1.csv")
    write("sales_2.csv", f"{header}\n{later}\n")
    with pytest.raises(WarehouseError, match=message):
        star.run()


def test_lines_that_are_exported_again_count_once(init, write):
    header, rows = "order_id,product_id,amount", [(n // 2, n % 2, 1) for n in range(8)]
    write("in/order_lines_1.csv", table(header, rows[:6]))
    write("in/order_lines_2.csv", table(header, rows))
    assert init("in").one("select sum(amount) from core.order_lines") == 8


@pytest.mark.parametrize(
    ("columns", "first", "second", "basket"),
    [
        ("date,customer_id", "2024-01-05,1", "2024-02-05,2", ["order_id", "customer_id", "date"]),
        ("sold_at", "2024-01-05 10:00", "2024-01-06 10:00", ["order_id", "date"]),
        ("date,store_id", "2024-01-05,1", "2024-01-05,2", ["order_id", "store_id", "date"]),
        ("date,customer_id", "2024-01-05,1", "2024-01-06,1", "order_id"),
    ],
)
def test_orders_that_share_a_number_are_separate_baskets(columns, first, second, basket, init, write):
    pairs = {first: [("tea", "milk"), ("jam", "bread")], second: [("beer", "crisps"), ("wine", "cheese")]}
    rows = [(order, scope, item) for scope in pairs for order in range(40) for item in pairs[scope][order % 2]]
    write("sales.csv", table(f"order_id,{columns},product", rows))
    star = init("sales.csv")
    assert star.models["rules"]["basket"] == basket
    support = star.one("select support from starter.rules where antecedent = ['beer'] and consequent = ['crisps']")
    assert support == (0.5 if basket == "order_id" else 0.25)


def pair_lines(scope, orders=range(40)):
    return [(order, scope, item) for order in orders for item in [("tea", "milk"), ("jam", "bread")][order % 2]]


@pytest.mark.parametrize("later", ["2024-02-05,A,1", "2024-01-05,B,1", "2024-02-05,A,"])
def test_order_numbers_that_start_again_in_a_later_file_are_new_baskets(later, init, write):
    header = "order_id,date,store_id,customer_id,product"
    write("sales_1.csv", table(header, pair_lines("2024-01-05,A,1")))
    star = init("sales_1.csv")
    write("sales_2.csv", table(header, [(order, later, item) for order in range(40) for item in ("beer", "crisps")]))
    star.run()
    assert star.one("select count, support from starter.rules where antecedent = ['beer']") == (40, 0.5)


@pytest.mark.parametrize("scopes", [("A,1", "B,2", "C,", "D,"), ("A,1", "A,2", "A,", "B,"), ("A,1", "B,2", ",3", ",")])
def test_reused_order_numbers_keep_the_baskets_of_guests(scopes, init, write):
    write("sales.csv", table("order_id,store_id,customer_id,product", [row for s in scopes for row in pair_lines(s)]))
    assert init("sales.csv").one("select count, support from starter.rules where antecedent = ['tea']") == (80, 0.5)


@pytest.mark.parametrize("outlet", ["store", "store_id", "till", "till_no"])
@pytest.mark.parametrize("customers", [("C7", ""), ("", ""), ("walk-in", "walk-in")])
def test_receipts_without_a_customer_are_told_apart_by_their_outlet(outlet, customers, init, write):
    rows = pair_lines(f"2024-01-05,1,{customers[0]}")
    rows += [(order, f"2024-01-05,2,{customers[1]}", item) for order in range(40) for item in ("beer", "crisps")]
    write("sales.csv", table(f"receipt_no,date,{outlet},customer_id,product", rows))
    rules = init("sales.csv").rows("select consequent, count, support from starter.rules where antecedent = ['beer']")
    assert rules == [(["crisps"], 40, 0.5)]


def test_a_guests_order_may_span_days_where_customers_orders_do(init, write):
    rows = [(n, march(day), n % 2 or "", item) for n in range(40) for day, item in enumerate(["tea", "milk"])]
    write("sales.csv", table("order_id,date,customer_id,product", rows))
    assert init("sales.csv").one("select count from starter.rules where antecedent = ['tea']") == 40


def test_another_stores_line_does_not_replace_a_sale(init, write):
    header = "date,store,receipt_no,line_no,product,amount"
    write("sales_1.csv", table(header, [(march(0), "A", n // 2, n % 2 + 1, f"p{n % 2}", 1) for n in range(20)]))
    star = init("sales_1.csv")
    write("sales_2.csv", table(header, [(march(0), "B", 3, 1, "p0", 5)]))
    with pytest.raises(WarehouseError, match='has store "A"'):
        star.run()


def test_another_stores_orders_keep_their_charges(init, write):
    header = "date,store,order_no,product,shipping,amount"
    stores = [[(march(0), at, n // 2, f"{at}{n % 3}", 1 + n // 2, 1) for n in range(6)] for at in "AB"]
    write("sales_1.csv", table(header, stores[0]))
    star = init("sales_1.csv")
    write("sales_2.csv", table(header, stores[1]))
    star.run()
    assert star.one("select count(*), sum(shipping) from core.orders") == (6, 12)


def charged_lines(scopes):
    """Two lines for each of 30 orders in each scope, and the orders' total shipping. `{}` in a scope is the line."""
    orders = [(scope, number, 1 + (number + at) % 5) for at, scope in enumerate(scopes) for number in range(30)]
    rows = [(scope.format(line), number, f"p{line}", fee, 2 + line) for scope, number, fee in orders for line in (0, 1)]
    return rows, sum(fee for *_, fee in orders)


@pytest.mark.parametrize("in_one_file", [True, False])
@pytest.mark.parametrize(
    ("columns", "scopes"),
    [
        ("date,store", ["2024-03-01,A", "2024-03-01,B"]),
        ("date", ["2024-03-01", "2024-03-02"]),
        ("date,till_no,customer_id", ["2024-03-01,1,C1", "2024-03-01,2,"]),
        ("sold_at", ["2024-03-01 10:0{}", "2024-03-02 10:0{}"]),
        ("date,store", ["2024-03-01 10:0{},A", "2024-03-02 10:0{},A"]),
    ],
)
def test_orders_that_share_a_number_each_count_their_charge_once(columns, scopes, in_one_file, init, write):
    header = f"{columns},order_no,product,shipping,amount"
    rows, shipping = charged_lines(scopes)
    write("sales_1.csv", table(header, rows if in_one_file else rows[:60]))
    star = init("sales_1.csv")
    if not in_one_file:
        write("sales_2.csv", table(header, rows[60:]))
        star.run()
    assert star.one("select count(*), sum(shipping) from core.orders") == (60, shipping)
    assert "shipping" not in star.facts["sales"]["measures"]


def test_customers_tell_orders_apart_where_nothing_else_does(init, write):
    rows, shipping = charged_lines(["C1", "C2"])
    write("sales.csv", table("customer_id,order_no,product,shipping,amount", rows))
    assert init("sales.csv").one("select count(*), sum(shipping) from core.orders") == (60, shipping)


def test_customers_who_share_an_order_share_its_charge(init, write):
    rows, shipping = charged_lines(["2024-03-01,C{}"])
    write("sales.csv", table("date,customer_id,order_no,product,shipping,amount", rows))
    assert init("sales.csv").one("select count(*), sum(shipping) from core.orders") == (30, shipping)
