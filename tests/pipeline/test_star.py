import datetime as dt

import pytest

from warehouse import DataError, UsageError

VERSIONS = """
    select category, valid_from::date::text, valid_to::date::text, is_current
    from core.dim_product where product_id = 'a' order by valid_from
"""
EVER = "0001-01-01"


def test_the_star_has_the_documented_shape(shop):
    shop.sales("_2", "3,x,2025-02-01,5", "4,,,7")
    shop.run()
    assert shop.rows("from core.dim_product order by 1") == [
        (0, None, None, None, False),
        (1, "a", "Apple", "Fruit", False),
        (2, "b", "Bread", "Bakery", False),
        (3, "x", None, None, True),
    ]
    assert shop.rows("select id, product_key, date_key from core.fact_sales order by 1") == [
        (1, 1, 20240105),
        (2, 2, 20240106),
        (3, 3, 20250201),
        (4, 0, 0),
    ]
    assert shop.wh.sql("from core.sales").columns[:7] == [
        *("id", "product_id", "sold_on", "amount", "product_name", "product_category", "date")
    ]
    assert shop.rows("select count(*), min(date), max(date) from core.dim_date") == [
        (366 + 365 + 1, dt.date(2024, 1, 1), dt.date(2025, 12, 31))
    ]
    assert shop.rows("select iso_year, iso_week, weekday from core.dim_date where date_key = 20241230") == [
        (2025, 1, 1)
    ]


def test_a_late_member_is_filled_in_under_the_same_key(shop):
    shop.sales("_2", "3,x,2024-02-01,5")
    shop.run()
    (key,) = shop.rows("select product_key from core.fact_sales where id = 3")[0]
    shop.products("_2024-03-01", "c,Cod,Fish", "x,Extra,Other")
    shop.run()
    assert shop.rows("select product_key, name, is_inferred from core.dim_product where product_id = 'x'") == [
        (key, "Extra", False)
    ]


@pytest.mark.parametrize("march", ["C", "A"])
def test_a_backdated_extract_splits_a_version_and_rekeys_facts(empty_shop, march):
    shop = empty_shop
    shop.declare(dimension="history: true")
    shop.sales("", "1,a,2023-06-01,1", "2,a,2024-02-01,1", "3,a,2024-03-10,1")
    shop.products("_2024-01-01", "a,Apple,A")
    shop.products("_2024-03-01", f"a,Apple,{march}")
    shop.run()
    shop.products("_2024-02-01", "a,Apple,B")
    shop.run()
    assert shop.rows(VERSIONS) == [
        ("A", EVER, "2024-02-01", False),
        ("B", "2024-02-01", "2024-03-01", False),
        (march, "2024-03-01", None, True),
    ]
    assert shop.rows("select product_category from core.sales order by id") == [("A",), ("B",), (march,)]


def test_tracked_deletes_leave_a_gap(shop):
    shop.declare(dimension="history: true\n    deletes: true")
    shop.products("_2024-02-01", "b,Bread,Bakery")
    shop.products("_2024-03-01", "a,Apple,Fruit")
    shop.run()
    assert shop.rows(VERSIONS) == [("Fruit", EVER, "2024-02-01", False), ("Fruit", "2024-03-01", None, True)]
    assert shop.rows("select is_current from core.dim_product where product_id = 'b'") == [(False,)]


def test_a_later_value_does_not_fill_an_earlier_null(shop):
    shop.declare(dimension="history: [category]")
    shop.products("_2024-01-01", "a,Apple,")
    shop.products("_2024-02-01", "a,Eple,Fruit")
    shop.run()
    assert shop.rows("select name, category from core.dim_product where product_id = 'a' order by valid_from") == [
        ("Eple", None),
        ("Eple", "Fruit"),
    ]


def test_an_overwritten_dimension_file_keeps_its_history(empty_shop):
    shop = empty_shop
    shop.declare(dimension="history: true")
    shop.sales("", "1,a,2024-01-05,10")
    for category in "ABA":
        shop.products("", f"a,Apple,{category}")
        shop.run()
    assert [row[0] for row in shop.rows(VERSIONS)] == ["A", "B", "A"]
    assert shop.rows("select category from staging.products") == [("A",)]
    with pytest.raises(DataError, match="gone or overwritten"):
        shop.run(full_refresh=True)
    shop.run(full_refresh=True, unreadable="keep")
    assert [row[0] for row in shop.rows(VERSIONS)] == ["A", "B", "A"]


@pytest.mark.parametrize("at_once", [True, False])
def test_a_later_extract_adds_a_declared_column(shop, at_once):
    shop.declare(dimension="history: true")
    if not at_once:
        shop.run()
        (shop.folder / "data/products_2024-01-01.csv").unlink()
    shop.edit("category: text", "category: text, colour: text")
    shop.write("data/products_2024-02-01.csv", "colour,product_id,name,category\nred,a,Apple,Fruit\n")
    shop.run()
    assert shop.rows("select colour from core.dim_product where product_id = 'a' order by valid_from") == [
        (None,),
        ("red",),
    ]


@pytest.mark.parametrize(("rule", "winner"), [("latest", "Pome"), ("most_frequent", "Fruit")])
def test_two_values_for_one_key_and_date(shop, rule, winner):
    shop.products("_2024-01-01", "a,Apple,Fruit", "a,Apple,Fruit", "a,Apple,Pome", *["a,Apple,"] * 3)
    with pytest.raises(DataError, match=r'(?s)product_id "a" has two values for category.*on_conflict'):
        shop.run()
    shop.declare(dimension=f"on_conflict: {rule}")
    shop.run()
    assert shop.rows("select category from core.dim_product where product_id = 'a'") == [(winner,)]


def test_the_latest_wins_among_equally_frequent_values(shop):
    shop.products(
        "_2024-01-01", *(f"{key},,{value}" for key, values in {"a": "xyyxz", "b": "xxyyz"}.items() for value in values)
    )
    shop.declare(dimension="on_conflict: most_frequent")
    shop.run()
    assert shop.rows("select product_id, product_category from core.sales order by all") == [("a", "x"), ("b", "y")]


def test_roles_snowflakes_and_dimensions_that_are_just_keys(wh, write):
    write("flights.csv", "no,src,dst,left_on,landed_on\n1,OSL,BGO,2024-01-01,2024-01-02\n2,BGO,LHR,2024-01-03,\n")
    write("airports.csv", "code,country\nOSL,NO\nBGO,NO\nLHR,GB\n")
    write("countries.csv", "country,name\nNO,Norway\n")
    write(
        "etl/air.yml",
        """
        sources:
          flights: {path: flights.csv, columns: {no: integer, src: text, dst: text, left_on: date, landed_on: date}}
          airports: {path: airports.csv, columns: {code: text, country: text}}
          countries: {path: countries.csv, columns: {country: text, name: text}}
        dimensions:
          airport: {from: airports, key: code, dimensions: {nation: country}}
          nation: {from: countries, key: country}
          number: {key: no}
        facts:
          flights:
            from: flights
            time: left_on
            dimensions:
              origin: {dimension: airport, columns: src}
              destination: {dimension: airport, columns: dst}
              landed: {dimension: date, columns: landed_on}
              number: no
        """,
    )
    query = "select no, dst, origin_nation_name, destination_nation_name, landed_year from core.flights order by 1"
    wh.run()
    assert wh.sql(query).fetchall() == [(1, "BGO", "Norway", "Norway", 2024), (2, "LHR", "Norway", None, None)]
    write("countries.csv", "country,name\nNO,Norge\nGB,Britain\n")
    wh.run()
    assert wh.sql(query).fetchall() == [(1, "BGO", "Norge", "Norge", 2024), (2, "LHR", "Norge", "Britain", None)]


def test_a_transform_sees_a_line_whose_order_comes_later(wh, write):
    write("lines.csv", "order_id,amount\n1,5\n2,7\n")
    write("orders_1.csv", "order_id,day\n1,2024-01-01\n")
    write("etl/joined.sql", "select * from staging.lines join orders using (order_id);")
    write(
        "etl/shop.yml",
        """
        sources:
          lines: {path: lines.csv, columns: {order_id: integer, amount: integer}}
          orders: {path: orders_*.csv, key: order_id, columns: {order_id: integer, day: date}}
        facts:
          sales: {from: joined, time: day, grain: order_id}
        """,
    )
    wh.run()
    write("orders_2.csv", "order_id,day\n2,2024-01-02\n1,2024-01-03\n")
    wh.run()
    assert wh.sql("select order_id, amount, date_day from core.sales order by 1").fetchall() == [(1, 5, 3), (2, 7, 2)]
    write("lines.csv", "order_id,amount\n1,5\n2,7\n2,8\n")
    with pytest.raises(DataError, match='2 different rows have order_id "2"'):
        wh.run()


def test_a_dimension_from_a_transform_keeps_its_history(shop):
    shop.declare(dimension="history: true")
    shop.edit("from: products", "from: loud")
    shop.write("etl/loud.sql", "select product_id, upper(category) as category from staging.products")
    shop.run()
    shop.products("_2024-01-01", "a,Apple,Pome", "b,Bread,Bakery")
    shop.run()
    shop.run(full_refresh=True, unreadable="keep")
    assert [row[0] for row in shop.rows(VERSIONS)] == ["FRUIT", "POME"]


def test_loading_at_a_coarser_grain(shop):
    shop.declare(fact="grain: [product_id, sold_on]\n    aggregate: true")
    shop.run()
    shop.sales("_2", "3,a,2024-01-05,5")
    shop.run()
    assert shop.rows("select product_name, amount, row_count from core.sales order by 1") == [
        ("Apple", 15, 2),
        ("Bread", 20, 1),
    ]


def test_sources_of_different_formats_feed_one_fact(shop):
    shop.declare(fact="grain: id")
    shop.edit("from: sales", "from: [sales, web]")
    web = 'web: {path: data/web.csv, columns: {id: integer, product_id: text, sold_on: date, amount: "decimal(12,2)"}}'
    shop.edit("sources:", f"sources:\n  {web}")
    shop.write("data/web.csv", "Amount;ID;Product ID;Sold on\n21,00;2;b;26.01.2024\n30,00;3;a;27.01.2024\n")
    shop.run()
    assert shop.amounts() == [(1, 10), (2, 21), (3, 30)]


def test_days_begin_in_the_projects_time_zone(shop):
    shop.write("warehouse.yml", "timezone: Asia/Tokyo")
    shop.edit("sold_on: date", "sold_on: timestamptz")
    shop.sales("_1", "1,a,2024-01-05T20:00:00Z,10")
    shop.run()
    assert shop.rows("select date_key from core.fact_sales") == [(20240106,)]


def test_keys_of_different_types_are_refused(shop):
    shop.edit("product_id: text, sold_on", "product_id: integer, sold_on")
    shop.sales("_1", "1,7,2024-01-05,10")
    with pytest.raises(UsageError, match=r"shop.yml, line \d+.*BIGINT.*VARCHAR"):
        shop.run()


def test_odd_names_work_everywhere(wh, write):
    write("it's 売上.csv", 'select,"a ""b""",日付,group by\n1,x,2024-01-01,5\n2,y,2024-01-02,6\n')
    write(
        "etl/odd.yml",
        """
        sources:
          "from": {path: "it's *.csv", columns: {select: integer, 'a "b"': text, 日付: date, group by: integer}}
        dimensions:
          "my d'im": {from: from, key: ['a "b"'], attributes: [group by], history: true, effective: 日付}
        facts:
          Order Lines: {from: from, grain: select, time: 日付, dimensions: {"my d'im": 'a "b"'}}
        """,
    )
    write(
        "marts/Büro 1/top ten.sql",
        """select "a ""b"", "my d'im_group by" from core."order lines" """.replace('"",', '""",'),
    )
    wh.run()
    write("it's 売上_2.csv", 'select,"a ""b""",日付,group by\n2,x,2024-02-02,7\n')
    wh.run()
    assert wh.sql('from "Büro 1"."top ten" order by all').fetchall() == [("x", 5), ("x", 7)]
