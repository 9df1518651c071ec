import doctest
from decimal import Decimal
from random import Random

import pytest

from warehouse.engine.render import render
from warehouse.scaffold.init import dependencies, files, keys, words


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""])


def test_the_examples_of_names_hold():
    failed, tried = doctest.testmod(words)
    assert (failed, tried > 0) == (0, True)


def test_files_and_folders_follow_one_flag(init, write):
    write("a.csv", "day,rain\n2024-01-01,2\n")
    write("b.csv", "day,sun\n2024-01-01,5\n")
    write("more/c.csv", "day,wind\n2024-01-01,7\n")
    write("more/notes.md", "no data")
    assert set(init("a.csv", "b.csv", "more").facts) == {"a", "b", "c"}


def test_nothing_is_overwritten(cli, write):
    write("sales.csv", "day,amount\n2024-01-01,2\n")
    settings, mine = write("p/warehouse.yml", "threads: 1\n"), write("q/etl/star.yml", "# mine\n")
    assert cli("init", "p", "--from", "sales.csv").status == 0
    refused = cli("init", "q", "--from", "sales.csv")
    assert (refused.status, "has etl/star.yml already" in refused.err) == (2, True)
    assert (settings.read_text(), mine.read_text()) == ("threads: 1\n", "# mine\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["p", "--from", "nowhere.csv"], 2, 'no file or folder "nowhere.csv"'),
        (["p", "--from", "docs"], 2, "holds no CSV files"),
        (["--from", "bare.csv", "ragged.csv"], 2, "Name the project's folder first"),
        (["p", "--from", "bare.csv"], 1, "None of these files has a row"),
        (["p", "--from", "ragged.csv"], 1, "ragged.csv, line 3"),
        (["p", "--from", "ragged.csv", "--date-format", "dmy"], 2, "--date-format"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(cli, write, tmp_path, arguments, status, message):
    write("docs/readme.md", "hello")
    write("bare.csv", "a,b\n")
    write("ragged.csv", "a,b\n1,2\n3,4,5\n6,7\n")
    outcome = cli("init", *arguments)
    assert (outcome.status, message in outcome.err) == (status, True)
    assert not (tmp_path / "p").exists()


def test_what_the_files_leave_open_is_marked_or_given_as_a_flag(cli, init, write):
    write("sales.csv", "day,amount\n03/04/2024,1\n05/04/2024,2,oops\n06/04/2024,4\n")
    assert "Set date_format" in cli("init", "first", "--from", "sales.csv", "--max-rejects", 1).out
    star = init("sales.csv", "--max-rejects", 1, "--date-format", "%d/%m/%Y")
    assert star.one("select max(date_month), sum(amount) from core.sales") == (4, 5)
    assert "1 row cannot be read" in star.out


def test_types_lose_nothing_and_fit_later_values(init, write):
    write("sales_1.csv", "Order Date,Zip,Tag,Price,CustomerKey\n20240131,10115,007,10,17850.0\n20240201,80331,8,20,\n")
    star = init("sales_1.csv")
    write("sales_2.csv", "Order Date,Zip,Tag,Price,CustomerKey\n20240301,01067,9,0.99,17850\n")
    star.run()
    assert star.rows("select date_month, zip, tag, price, customer_id from core.sales order by 1") == [
        (1, "10115", "007", 10, 17850),
        (2, "80331", "8", 20, None),
        (3, "01067", "9", Decimal("0.99"), 17850),
    ]


def test_any_name_stays_text(init, write):
    header = 'null,true,2024,"a: #b",select,Select,売上,rowid,"two\nlines",,Order,Product,Qty'
    rows = [(1, "x", "y", "z", "p", "q", 5, "r", "s", "t", n // 2, "abcd"[n % 4], 1) for n in range(12)]
    write("it's [new]: #1.csv", table(header, rows))
    star = init("it's [new]: #1.csv")
    query = 'select "null", "true", "2024", a_no_b, "select", select_2, 売上, rowid_2, two_lines from core.it_s_new_no'
    assert set(star.rows(query)) == {(1, "x", "y", "z", "p", "q", 5, "r", "s")}
    assert star.one("select count(*) from starter.rules") == 4


def test_a_table_may_be_named_like_a_python_variable(init, write):
    write("statement.csv", "day,amount\n2024-01-01,2\n")
    assert init("statement.csv").one("select amount from core.statement") == 2


def test_columns_that_happen_to_be_unique_are_no_grain(init, write):
    write("sales_1.csv", table("customer_id,product_id,amount", [(n, n, 10) for n in range(1, 6)]))
    star = init("sales_1.csv")
    write("sales_2.csv", "customer_id,product_id,amount\n1,1,7\n")
    star.run()
    assert star.one("select sum(amount) from core.sales") == 57


def test_tills_that_each_count_from_one_lose_no_rows(init, write):
    for day, till in enumerate(["north", "south"], 1):
        write(f"in/receipts_{till}.csv", table("id,day,total", [(n, f"2024-01-0{day}", day) for n in range(1, 4)]))
    star = init("in")
    assert star.one("select count(*), sum(total) from core.receipts") == (6, 9)


def test_a_fare_that_each_passenger_pays_is_marked_and_still_adds_up(init, write):
    rows = [(n // 2, f"p{n}", 10 + n // 2) for n in range(60)]
    write("tickets.csv", table("booking_id,passenger,fare", rows))
    star = init("tickets.csv")
    assert star.one("select sum(fare) from core.tickets") == sum(row[2] for row in rows)
    assert "all lines with one booking_id have the same" in star.out


def test_a_dependency_with_an_exception_changes_no_row(init, write):
    rows = [(n % 10, "Renamed" if n == 3 else f"Name {n % 10}", f"Group {n % 2}", 1) for n in range(60)]
    write("sales.csv", table("product_id,product_name,category,amount", rows))
    star = init("sales.csv")
    assert "product_name varies for 1 key" in star.out
    assert sorted(star.rows("select product_id, product_name, product_category, amount from core.sales")) == sorted(
        rows
    )


def test_references_need_the_values_to_agree(init, write):
    write("in/airports.csv", "code,city\nOSL,Oslo\nBGO,Bergen\nTRD,Trondheim\n")
    write("in/carriers.csv", "id,name\n1,Ours\n2,Theirs\n")
    write("in/flights.csv", "day,origin,dest,carrier_id,delay\n2024-01-01,OSL,BGO,71,1\n2024-01-01,BGO,TRD,72,2\n")
    star = init("in")
    assert star.facts["flights"]["dimensions"] == {
        "origin": {"dimension": "airport", "columns": "origin"},
        "dest": {"dimension": "airport", "columns": "dest"},
    }
    assert star.one("select origin_city, dest_city from core.flights where delay = 2") == ("Bergen", "Trondheim")


def test_a_copy_of_a_file_counts_once_but_not_another_of_its_size(write):
    paths = [write(f"{number}.csv", text) for number, text in enumerate(["a\n1", "a\n2", "a\n1", "a\n10"])]
    assert files.SourceFiles(paths).distinct_paths == [paths[0], paths[1], paths[3]]


def test_more_tables_and_identifiers_take_no_more_searches(cli, write, monkeypatch):
    """Not one for each pair of tables, nor one for each identifier that fixes nothing."""
    rendered, random = [], Random(1)
    for module in (keys, dependencies):
        monkeypatch.setattr(module, "render", lambda name, **values: rendered.append(name) or render(name, **values))
    for letter in "abcd":
        write(f"in/{letter}.csv", f"{letter}_code,{letter}_note\n" + "".join(f"{letter}{n},x\n" for n in range(3)))
    rows = (f"{random.randrange(5)},{random.randrange(5)},t{random.random()},1\n" for _ in range(60))
    write("in/sales.csv", "p_id,q_id,remark,amount\n" + "".join(rows))
    assert cli("init", "project", "--from", "in").status == 0
    assert (rendered.count("scaffold/key_overlap"), rendered.count("scaffold/functional_dependencies")) == (1, 0)


def test_untidy_lookups_repeat_no_fact(init, write):
    write(
        "in/products.csv", table("product_id,name", [*((n, f"n{n}") for n in range(1, 9)), (1, "newer"), ("X9", "x")])
    )
    write("in/sales.csv", "product_id,amount\n1,5\n1,6\n2,7\n")
    star = init("in")
    assert star.rows("select product_name, sum(amount) from core.sales group by 1 order by 1") == [
        ("n2", 7),
        ("newer", 11),
    ]


@pytest.mark.parametrize("dated_by", ["changed_on", "valid_from"])
def test_a_lookup_with_dated_changes_keeps_its_history(init, write, dated_by):
    rows = [*((n, "old", "2024-01-01") for n in range(1, 9)), (1, "new", "2024-03-01")]
    write("in/products.csv", table(f"product_id,category,{dated_by}", rows))
    write("in/sales.csv", "day,product_id,amount\n2024-02-01,1,5\n2024-04-01,1,6\n")
    assert init("in").rows("select product_category, amount from core.sales order by 2") == [("old", 5), ("new", 6)]


def test_lookups_that_refer_to_each_other(init, write):
    write("in/employees.csv", "employee_id,store_id,name\n1,1,Ada\n2,1,Bo\n3,2,Cy\n")
    write("in/stores.csv", "store_id,manager_employee_id,city\n1,1,Oslo\n2,3,Bergen\n")
    write("in/shifts.csv", "day,employee_id,hours_worked\n2024-01-01,2,8\n2024-01-02,2,4\n2024-01-02,3,5\n")
    assert init("in").one("select sum(hours_worked) from core.shifts where store_city = 'Oslo'") == 12


def test_a_line_without_its_order_is_kept(init, write):
    write("in/orders.csv", "order_id,day,shipping\n1,2024-01-01,4\n2,2024-01-02,5\n")
    write("in/items.csv", "order_id,sku,amount\n1,a,1\n1,b,2\n2,a,3\n9,a,4\n")
    assert init("in").one("select sum(amount), count(day) from core.items") == (10, 3)


def test_an_export_that_gained_a_column_stays_one_source(init, write):
    write("in/sales_jan.csv", "day,shop,amount\n2024-01-01,a,1\n")
    write("in/sales_feb.csv", "amount,day,shop,note\n2,2024-02-01,a,hi\n")
    write("in/sales_feb (1).csv", "amount,day,shop,note\n2,2024-02-01,a,hi\n")
    assert init("in").rows("select amount, note from core.sales order by 1") == [(1, None), (2, "hi")]


def test_files_that_partly_repeat_each_other_need_a_choice(cli, write):
    rows = [("2024-01-01", name, 1) for name in "abcde"]
    write("in/sales_1.csv", table("day,name,amount", rows[:4]))
    write("in/sales_2.csv", table("day,name,amount", rows[1:]))
    assert "repeat 3 rows of each other, so runs stop" in cli("init", "project", "--from", "in").out
    assert "would be counted twice" in cli("run", "--project", "project").err


def test_snapshots_are_dated_by_their_names(init, write):
    for month in (1, 2):
        write(f"in/stock_2024-0{month}.csv", f"sku,on_hand\na,5\nb,6\nc,{month}\n")
    star = init("in")
    assert star.facts["stock"]["measures"] == {"on_hand": "last"}
    assert star.rows("select date_month, sum(on_hand) from core.stock group by 1 order by 1") == [(1, 12), (2, 13)]


def test_rules_that_are_no_better_than_chance_are_marked(init, write):
    write("log.csv", table("Order,Product", [(order, item) for order in range(6) for item in ("tea", "milk")]))
    star = init("log.csv")
    assert star.rows("select lift from starter.rules") == [(1,), (1,)]
    assert "more than by chance" in star.out


def test_a_customers_day_is_a_basket_where_none_is_named(init, write):
    days = [(member, f"2024-01-1{day}") for member in (1, 2) for day in range(3)]
    rows = [(*each, item) for each in days for item in ("tea", "milk")]
    rows += [(0, "2024-01-10", "tea"), (3, "2024-01-10", "jam")]
    write("log.csv", table("Member_number,Date,itemDescription", rows))
    assert init("log.csv").rows("select count, confidence from starter.rules") == [(6, 1), (6, 1)]


@pytest.mark.parametrize(
    ("given", "others", "expected"),
    [
        (["orders.csv"], ["order_lines.csv"], ["orders*.csv"]),
        (["order.csv"], ["order_lines.csv"], ["order.csv", "order[0-9]*.csv", "order[-_. ][0-9(]*.csv"]),
        (["sales_2024-01.csv"], ["sales_targets.csv"], ["sales_[0-9]*.csv"]),
        (["sales_2024-01.csv"], ["sales_2024-02.csv"], ["sales_2024-01.csv"]),
        (["2024-01_sales.csv"], ["2024-01_stock.csv"], ["[0-9]*_sales.csv"]),
        (["till_north.csv", "till_south.csv"], [], ["till*.csv"]),
        ([f"{letter}7f3.csv" for letter in "abcdefghijk"], [], ["*.csv"]),
        (["2024/01/sales.csv.gz"], [], ["*/*/sales*.csv*"]),
    ],
)
def test_patterns_take_in_later_exports_but_no_other_file(write, tmp_path, given, others, expected):
    paths = [write(name, "") for name in given + others]
    assert files.patterns(paths[: len(given)], tmp_path) == expected
