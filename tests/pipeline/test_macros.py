import pytest

from warehouse import UsageError

MACROS = """
-- An amount with tax.
create or replace macro with_tax(amount, rate := 0.25) as amount * (1 + rate);

create macro gross_total(amount) as sum(with_tax(amount));
create function "add up"(a) as a, (a, b) as a + b
"""


def built(summary):
    return {step.name for step in summary.steps}


def test_a_macro_is_in_the_file_and_rebuilds_what_calls_it(shop, shell):
    shop.write("macros/money.sql", MACROS)
    shop.write("marts/m/gross.sql", "select gross_total(amount) as gross from core.sales")
    shop.write("marts/m/net.sql", "select sum(amount) as net from core.sales")
    shop.write("marts/m/mart.yml", "file: m.duckdb")
    shop.run()
    assert shop.rows("select gross::double from m.gross") == [(37.5,)]
    for file in ("warehouse.duckdb", "m.duckdb"):
        assert shell('select with_tax(4)::int + "add up"(1, 2) as n', shop.folder / file) == [{"n": 8}]
    assert shop.rows("select description, parameters from meta.catalog where table_name = 'with_tax'") == [
        ("An amount with tax.", "amount, rate")
    ]
    assert shop.run().status == "unchanged"

    shop.edit("0.25", "0.5", "macros/money.sql")
    assert {"m.gross", "m.net"} & built(shop.run()) == {"m.gross"}
    assert shop.rows("select gross::double from m.gross") == [(45,)]
    (shop.folder / "macros/money.sql").unlink()
    with pytest.raises(UsageError, match="gross_total"):
        shop.run()


def test_sources_transforms_and_measures_follow_a_macro(shop):
    shop.write("etl/doubled.sql", "select scaled(amount) as amount from staging.sales")
    shop.edit('amount: "decimal(12,2)"', 'amount: "decimal(12,2)", big: {type: integer, sql: scaled(amount)}')
    shop.edit("{amount: sum}", "{big: sum, more: {aggregate: sum, sql: scaled(amount)}}")
    shop.write("marts/m/mart.yml", "aggregates: {yearly: {from: sales, by: year}}")
    for factor in (2, 3):
        shop.write("macros/maths/m.sql", f"create macro scaled(x) as x * {factor}")
        shop.run()
        assert shop.rows("select big, more, (select sum(amount) from staging.doubled) from m.yearly") == [
            (30 * factor,) * 3
        ]


def test_macros_that_read_tables_are_dependencies(shop):
    shop.write(
        "macros/m.sql",
        """
        create macro above(least) as table from m.z where amount > least;
        create macro biggest(source, n) as table from query_table(source) order by amount desc limit n;
        """,
    )
    shop.write("marts/m/a.sql", "select count(*) as n from above(15)")
    shop.write("marts/m/b.sql", "select amount::int from biggest('core.sales', 1)")
    shop.write("marts/m/z.sql", "select amount from core.sales")
    shop.run()
    assert shop.run().status == "unchanged"
    shop.sales("_2", "3,a,2024-02-01,99")
    shop.run(select=["m.a", "m.b"])
    assert shop.rows("from m.a, m.b") == [(2, 99)]
    assert shop.rows("select source_table from meta.lineage where table_name = 'b'") == [("sales",)]

    shop.write("marts/own/mart.yml", "kind: independent")
    for sql in ("from above(1)", "from biggest('core.sales', 1)"):
        shop.write("marts/own/t.sql", sql)
        with pytest.raises(UsageError, match="An independent mart reads only"):
            shop.run()
    shop.write("marts/own/t.sql", "from biggest('data/sales_1.csv', 1)")
    with pytest.raises(UsageError, match="a table by its name"):
        shop.run()


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("create macro a(x) as x;\ndrop table core.fact_sales", "line 2: expected `create macro"),
        ("create macro core.a(x) as x", "with no schema"),
        ("create macro a(x) as x;\ncreate macro A(y) as y", "declared already"),
        ("create macro round(x) as x", "would hide"),
        ("create macro minmax(x) as x", "is taken"),
        ("create macro macros(x) as x", "taken"),
        ("create macro a(x) as b(x); create macro b(x) as a(x)", "in a circle"),
        ("{% macro a(x) %}x{% endmacro %}", "create macro NAME"),
        ("create macro a(x) as", "no body"),
        ("create macro a(x as x", "expected `create macro"),
        ("create macro a(x) as nothing(x)", r"macros/m\.sql.*nothing"),
        ("create macro a() as table\nfrom sales", 'line 2: there is no table "sales"'),
    ],
)
def test_mistakes(shop, sql, message):
    shop.write("macros/m.sql", sql)
    with pytest.raises(UsageError, match=message):
        shop.run()
