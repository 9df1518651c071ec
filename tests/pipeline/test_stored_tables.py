"""Mart tables that are views, are incremental, or keep history."""

import datetime as dt
import random
from decimal import Decimal

import duckdb
import pytest

from warehouse import DataError, UsageError

# Each query, and whether a load of one day should redo just that day.
QUERIES = {
    "daily": ("select sold_on as day, product_category, sum(amount) from core.sales group by all", True),
    "monthly": (
        """with lines as (from core.sales), days as (select date, sum(amount) as amount from lines group by 1)
        select date_trunc('month', date) as day, max(amount) from days group by 1""",
        True,
    ),
    "ranked": ("select sold_on as day, id, rank() over (partition by sold_on order by amount) from core.sales", True),
    "stacked": (
        "select sold_on as day, id from core.fact_sales union all select date + 1, 0 from core.sales",
        True,
    ),
    "beside": (
        "select day, a.id, b.n from (select sold_on as day, id from core.sales) a full join m.counts b using (day)",
        True,
    ),
    "dense": (
        "select d.date as day, count(id) from core.dim_date d left join core.sales on sold_on = d.date group by 1",
        True,
    ),
    "running": ("select sold_on as day, sum(sum(amount)) over (order by sold_on) from core.sales group by 1", False),
    "share": (
        "select sold_on as day, sum(amount) - (select sum(amount) from core.sales) from core.sales group by 1",
        False,
    ),
    "reused": (
        "with s as (from core.sales) select sold_on as day, id, total from s, (select sum(amount) as total from s)",
        False,
    ),
    "first": ("select product_id, min(sold_on) as day, count(*) from core.sales group by 1", False),
    "mode": ("select product_id, arg_min_null(sold_on, id) as day from core.sales group by all", False),
    "latest": ("select sold_on as day, id from core.sales order by id desc limit 3", False),
    "totals": ("select sold_on as day, count(*) from core.sales group by rollup (sold_on)", False),
    "optional": (
        "select s.sold_on as day, p.name from core.dim_product p left join core.fact_sales s using (product_key)",
        False,
    ),
    "lagged": (
        "select a.day, a.n - b.n from m.counts a left join m.counts b on b.day = a.day - 1",
        False,
    ),
}


@pytest.mark.parametrize("seed", range(2))
def test_an_incremental_table_equals_a_rebuilt_one(shop, seed):
    draw = random.Random(seed)
    shop.declare(fact="grain: id", source="on_change: replace", dimension="history: true" if seed else "")
    shop.write("marts/m/counts.sql", "select sold_on as day, count(*) as n from core.sales group by 1")
    for name, (sql, _) in QUERIES.items():
        shop.write(f"marts/m/{name}.sql", sql)
    shop.write("marts/m/mart.yml", "tables:\n" + "".join(f"  {name}: {{incremental: day}}\n" for name in QUERIES))
    shop.run()

    def rows():
        days = (draw.choice(["", *(dt.date(2024, 1, 28) + dt.timedelta(n) for n in range(8))]) for _ in range(4))
        return [
            f"{id},{draw.choice('abc')},{day},{draw.randrange(50)}"
            for id, day in zip(draw.sample(range(12), 4), days, strict=True)
        ]

    def require_equal():
        for name, (sql, _) in QUERIES.items():
            assert shop.rows(f"from m.{name} order by all") == shop.rows(f"from ({sql}) order by all"), name

    for number in range(2, 9):
        shop.sales(f"_{number - (number % 4 == 0)}", *rows())  # a new file, or one that is corrected
        if number == 5:
            shop.products("_2024-01-30", "a,Apple,Pome", "c,Cake,Bakery")
        if number == 6:
            shop.run(select="core")  # the marts fall behind
            continue
        shop.run()
        require_equal()
    shop.wh.unload("data/sales_3.csv")
    require_equal()

    shop.sales("_9", "99,a,2024-06-05,1")
    notes = shop.run().notes
    require_equal()
    for name, (_, is_incremental) in QUERIES.items():
        expected = "redid 2 dates" if name == "stacked" else "redid 1 date" if is_incremental else "built whole"
        assert any(note.startswith(f"m.{name}:") and expected in note for note in notes), (name, notes)


@pytest.mark.parametrize(("column", "message"), [("dya", 'Did you mean "day"'), ("n", "not a date")])
def test_an_incremental_table_needs_a_date(shop, column, message):
    shop.write("marts/m/t.sql", "select sold_on as day, 1 as n from core.sales")
    shop.write("marts/m/mart.yml", f"tables:\n  t: {{incremental: {column}}}")
    with pytest.raises(UsageError, match=f"mart.yml, line 2: .*{message}"):
        shop.run()


def test_a_table_becomes_a_view_and_back(shop):
    shop.write("marts/m/lines.sql", "from core.fact_sales")
    shop.write("marts/m/total.sql", "select sum(amount)::int as total from lines")
    shop.write("marts/m/shown.sql", "from total")
    kind = "select table_type from information_schema.tables where table_name = 'lines'"
    for number, settings in enumerate(["{}", "{view: true}", "{incremental: sold_on}", "{view: true}", "{}"], 2):
        shop.write("marts/m/mart.yml", f"file: m.duckdb\ntables: {{lines: {settings}, shown: {{view: true}}}}")
        shop.sales(f"_{number}", f"{number + 1},a,2024-02-01,1")
        shop.run()
        assert shop.rows(kind) == [("VIEW" if "view" in settings else "BASE TABLE",)]
        assert shop.rows("from m.shown") == [(29 + number,)]
    with duckdb.connect() as reader:
        reader.execute(f"attach '{shop.wh.database}' as x (read_only); attach '{shop.folder}/m.duckdb' (read_only)")
        assert reader.sql("from x.m.shown union all from m.main.shown").fetchall() == [(35,), (35,)]
    assert "m.shown" in [each.table for each in shop.wh.export(shop.folder / "out")]


@pytest.fixture
def tiers(shop):
    shop.write("marts/m/tiers.sql", "select product_id, sum(amount) > 15 as is_big from core.sales group by 1")
    shop.write("marts/m/mart.yml", "tables: {tiers: {history: product_id}}")
    shop.run()
    shop.sales("_2", "3,a,2024-02-01,10", "4,b,2024-02-01,1")
    shop.run()
    return shop


VERSIONS = "select product_id, is_big, is_current from m.{}_history order by product_id, valid_from"
THREE = [("a", False, False), ("a", True, True), ("b", True, True)]


def test_history_keeps_each_version(tiers):
    assert tiers.rows(VERSIONS.format("tiers")) == THREE
    assert tiers.rows("select count(*) from m.tiers") == [(2,)]
    assert tiers.rows("select count(*) from m.tiers_history a join m.tiers_history b on a.valid_to = b.valid_from") == [
        (1,)
    ]
    tiers.run(full_refresh=True)
    assert tiers.rows(VERSIONS.format("tiers")) == THREE

    tiers.write(
        "marts/m/tiers.sql", "select product_id, 1.5 as score from core.sales where product_id = 'b' group by 1"
    )
    tiers.write("marts/m/reader.sql", "select count(*) as n from tiers_history")
    tiers.run()
    assert tiers.rows(VERSIONS.format("tiers")) == [
        ("a", False, False),
        ("a", True, False),
        ("b", True, False),
        ("b", None, True),
    ]
    assert tiers.rows("from m.reader") == [(4,)]


def test_history_is_guarded_and_follows_a_rename(tiers):
    tiers.write("marts/m/mart.yml", "")
    for dry_run in (True, False):
        with pytest.raises(DataError, match=r"m\.tiers_history would lose 1 earlier version"):
            tiers.run(dry_run=dry_run)
    (tiers.folder / "marts/m/tiers.sql").rename(tiers.folder / "marts/m/sizes.sql")
    tiers.write("marts/m/mart.yml", "tables: {sizes: {history: product_id}}")
    tiers.run(dry_run=True)
    tiers.run()
    assert tiers.rows(VERSIONS.format("sizes")) == THREE
    tiers.write("marts/m/mart.yml", "")
    assert "dropped 1 earlier version" in " ".join(tiers.run(select="m.sizes_history", unreadable="drop").notes)


def test_a_lost_file_is_not_rebuilt_without_its_history(tiers):
    tiers.wh.database.unlink()
    with pytest.raises(DataError, match=r"Only those runs dated some versions in m\.tiers_history"):
        tiers.run()


def test_a_model_keeps_history_and_a_key_must_be_one(shop):
    model = "models: {scores: {method: normalize, from: core.sales, columns: amount, refit: true, history: %s}}"
    shop.write("marts/m/mart.yml", model % "id")
    shop.run()
    shop.sales("_2", "3,a,2024-02-01,30")
    shop.run()
    assert shop.rows("select count(*), count(*) filter (is_current) from m.scores_history") == [(4, 3)]
    shop.write("marts/m/mart.yml", model % "product_id")
    with pytest.raises(DataError, match='2 different rows have product_id "a"'):
        shop.run()


def test_another_type_rounds_no_version(shop):
    shop.write("marts/m/mart.yml", "tables: {t: {history: id}}")
    values = [
        "1234577.01::decimal(38,2)",
        "4::decimal(38,0)",
        "0.1::float",
        "9007199254740993",
        "'007'",
        "date '2024-01-01'",
    ]
    for number, value in enumerate(values):
        shop.write("marts/m/t.sql", f"select 1 as id, {value} as v")
        shop.run()
        kept = [text for (text,) in shop.rows("select v::text from m.t_history order by valid_from")]
        assert [Decimal(each) for each in kept[:4]] == [*map(Decimal, ["1234577.01", "4", "0.1", "9007199254740993"])][
            : number + 1
        ]
    assert kept[4:] == ["007", "2024-01-01"]


def test_an_incremental_table_takes_any_date(shop):
    shop.write("marts/m/t.sql", "select case id when 4 then 'infinity' else sold_on + 1 end as day from core.sales")
    shop.write("marts/m/mart.yml", "tables: {t: {incremental: day}}")
    shop.run()
    shop.sales("_2", "3,a,1969-12-31,1", "4,a,2024-01-01,1")
    shop.run()
    assert shop.rows("select day::text from m.t order by day") == [
        ("1970-01-01",),
        ("2024-01-06",),
        ("2024-01-07",),
        ("infinity",),
    ]
