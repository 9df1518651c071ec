from decimal import Decimal

from benchmarks.data import write_complete_journey


def test_northwind(init, datasets):
    star = init(datasets / "northwind")
    assert star.one("select count(*), sum(amount) from core.order_details") == (2155, Decimal("1265793.0395"))
    assert star.one("select sum(freight), count(*) filter (shipped_key = 0) from core.fact_orders") == (
        Decimal("64942.69"),
        21,
    )
    assert "freight" not in star.facts["order_details"]["measures"]
    assert star.one(
        "select category_name, supplier_country, shipper_company_name, customer_city, date_year "
        "from core.order_details where order_id = 10248 and product_id = 11"
    ) == ("Dairy Products", "Spain", "Federal Shipping", "Reims", 1996)
    assert star.one("select min(territory_id) from core.employee_territories") == "01581"
    assert 20 < star.one("select count(*) from starter.rules") < 1000
    assert "customer_demographics.csv: it has no rows" in star.err
    assert "ship_via are keys of shippers, but the names differ" in star.out


def test_superstore(init, datasets):
    star = init(datasets / "superstore" / "Sample - Superstore.csv")
    assert star.one("select count(*), sum(sales) from core.superstore") == (9994, Decimal("2297200.8603"))
    assert {name: each["attributes"] for name, each in star.dimensions.items()} == {
        "customer": ["customer_name", "segment"],
        "product": ["category", "sub_category", "product_name"],
        "location": ["country", "city", "state", "region"],
    }
    assert "grain" not in star.facts["superstore"]  # its Row ID would start again in the next export
    assert star.one("select count(distinct (product_id, product_name)) from core.superstore") == 1862 + 32
    assert 20 < star.one("select count(*) from starter.rules") < 1000


def test_online_retail_with_the_daily_files_that_repeat_it(init, datasets):
    star = init(datasets / "online_retail")
    totals = "count(*), count(distinct invoice_no), sum(amount), count(*) - count(customer_id)"
    assert star.one(f"select {totals} from core.online_retail") == (541_909, 25_900, Decimal("9747747.934"), 135_080)
    assert star.one("select min(customer_id), count(*) filter (customer_id is null) from starter.segments") == (
        12346,
        0,
    )
    assert star.models["rules"]["where"] == "quantity > 0"
    assert 20 < star.one("select count(*) from starter.rules") < 1000


def test_complete_journey(init, tmp_path):
    write_complete_journey(tmp_path / "exports")
    star = init("exports")
    assert star.one("select count(*), count(distinct basket_id), sum(sales_value) from core.fact_transactions") == (
        1_469_307,
        155_848,
        Decimal("4596039.58"),
    )
    assert star.one("select count(*), count(age) from core.dim_household where household_key > 0") == (2469, 801)
    unlisted = "select count(*) from core.fact_transactions join core.dim_product using (product_key) where is_inferred"
    assert star.one(unlisted) == 4836
    assert list(star.facts["transactions"]["dimensions"]) == ["household", "product", "store"]
    assert "week" not in star.facts["transactions"]["measures"]
    assert 20 < star.one("select count(*) from starter.rules") < 1000
