"""Mining methods called from SQL."""

import pytest

from warehouse import DataError, UsageError
from warehouse.engine.render import Sql
from warehouse.engine.table_calls import replace_calls
from warehouse.mining import registry

POINTS = "select x, x % 2 as y from (values (0), (1), (2), (100), (101)) t(x)"
LINES = "select i // 3 as basket, 'i' || i % 4 as item from range(30) t(i)"
EDGES = "select i as source, (i + 1) % 9 as target, i % 2 as graph from range(9) t(i)"
SERIES = "select i as t, i % 7 + i / 10 as v from range(70) t(i)"
CALLS = {
    "patterns": (LINES, {"min_count": 2}),
    "sequences": (f"select *, basket % 3 as s from ({LINES})", {"sequence": "s", "order": "basket", "max_size": 2}),
    "normalize": (POINTS, {"columns": ["x"], "by": "y"}),
    "sample": (POINTS, {"size": 2}),
    "clusters": (POINTS, {"columns": ["x", "y"]}),
    "series": (SERIES, {"time": "t", "value": "v"}),
    "decompose": (SERIES, {"time": "t", "value": "v", "season": 7}),
    "forecast": (SERIES, {"time": "t", "value": "v", "horizon": 3}),
    "similar": (SERIES, {"time": "t", "value": "v", "length": 7}),
    "graphs": (EDGES, {}),
    "paths": (EDGES, {"start": 0, "end": [3, 4]}),
    "subgraphs": (EDGES, {"graph": "graph", "max_size": 2}),
    "classify": ("select i % 10 as x, i % 10 > 6 as y from range(80) t(i)", {"target": "y", "columns": "x"}),
}


@pytest.mark.parametrize(("function", "method"), registry.FUNCTIONS.items())
def test_every_method_gives_in_sql_what_it_gives_in_python(wh, function, method):
    source, options = CALLS.get(method) or CALLS[registry.FAMILIES[method]]
    arguments = "".join(f", {option} := {value!r}" for option, value in options.items())
    called, mined = wh.sql(f"from {function}(({source}){arguments})"), wh.mine(method, source, **options)
    assert (called.columns, called.fetchall()) == (mined.columns, mined.fetchall())


@pytest.mark.parametrize(
    "query",
    [
        f"select max(cluster) from kmeans($${POINTS}$$, columns := ['x'], k := 2)",
        f"select max(kmeans.cluster) from KMeans(({POINTS}), Columns => [x], k = 1 + 1) where true",
        f"with p as ({POINTS}) select max(c.cluster) from p, kmeans(p, columns := x, k := 2) as c",
        f"with p as ({POINTS}), q as (from kmeans('p', columns := 'x', k := 2)) select max(cluster) from q",
        f"with p as (select 1) select (with p as ({POINTS}) select max(cluster) from kmeans(p, columns := x, k := 2))",
        f"select max(cluster) from kmeans((from normalize(({POINTS}), columns := x)), columns := x_scaled, k := 2)",
        f"select max(cluster) from kmeans($$from sample(({POINTS}), size := 5)$$, columns := x, k := 2)",
        f"select min(size) from kmeans(({POINTS}), columns := x, k := 2, where := 'x < 101', result := 'centers')",
        f"select max(cluster) from range(1) join kmeans(({POINTS}), columns := x, k := 2, seed := null) on true; -- é",
        f"""select 1 from range(1) where 1 in (select cluster from kmeans(
            ({POINTS}),  -- kmeans(, )
            columns := ["x"], k := (select 2),
        ))""",
    ],
)
def test_ways_to_write_a_call(wh, query):
    assert wh.sql(query).fetchall() == [(1,)]


@pytest.mark.parametrize(
    "query",
    [
        "with rules(a) as (select 1), paths(b) as (select 2) from rules, paths",
        "from (values (1)) rules(a), (values (2)) as paths(b)",
        "select 1, rules(2), 'from rules(3)' from t order by 1, rules(4) -- from rules(5)",
        "select a is distinct from rules(b) from main.rules('t')",
        "from t using sample(10)",
        "from t join u on rules(a) and (rules(b)), unnest([1, rules(c)])",
    ],
)
def test_other_uses_of_the_names_are_left_alone(query):
    assert replace_calls(query, registry.FUNCTIONS, lambda call: Sql("mined")) == query


def test_parameters_reach_a_call_and_the_query_around_it(wh):
    call = "select count(*) + {} from kmeans((from range({})), columns := {}, k := {}) where cluster < {}"
    assert wh.sql(call.format(*"?????"), [10, 4, ["range"], 2, 1]).fetchall() == [(12,)]
    named = {"a": 10, "b": 4, "c": "range", "k": 2}
    assert wh.sql(call.format("$a", "$b", "$c", "$k", "$k"), named).fetchall() == [(14,)]
    with pytest.raises(UsageError, match="No value is given for parameter 2"):
        wh.sql(call.format(*"?????"), [1])


def test_the_command_reads_a_file_and_blames_the_call(cli, write):
    write("p.csv", "x\n1\n2\n50\n")
    sizes = "select size from kmeans('p.csv', columns := x, k := {}, result := centers)"
    assert cli("sql", sizes.format(2), "--format=json").json() == [{"size": 2}, {"size": 1}]
    assert cli("mine", "sample", sizes.format(1), "--size=1", "--format=json").json() == [{"size": 3}]
    assert cli("sql", sizes.format(0)).err.startswith("in the call of kmeans, k: should be")
    assert "takes one table, and then options by name" in cli("sql", "from kmeans('p.csv', 2)").err


def test_a_mart_depends_on_what_its_calls_read(shop):
    shop.write(
        "marts/m/a.sql", "select id, amount_scaled from normalize('z', columns := amount, where := 'id in (from y)')"
    )
    shop.write("marts/m/y.sql", "select id from core.sales")
    shop.write("marts/m/z.sql", "select id, amount from core.sales")
    shop.run()
    assert shop.rows("from m.a order by id") == [(1, 0), (2, 1)]
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.run()
    assert shop.rows("from m.a order by id") == [(1, 0), (2, 0.5), (3, 1)]
    assert not shop.run().steps


def test_a_call_that_reads_the_clock_is_run_again(shop):
    shop.write("marts/m/a.sql", "from sample(core.sales, size := 1, where := 'sold_on < now()')")
    shop.run()
    assert [step.name for step in shop.run().steps] == ["m.a"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("sample('core.sales', size := 1)", "it cannot read core.sales"),
        ("sample(core.sales, size := 1)", "it cannot read core.sales"),
        ("sample('from core.sales', size := 1)", "it cannot read core.sales"),
        ("sample(own, size := (select count(*) from core.sales))", "it cannot read core.sales"),
        ("sample(own, size := 1, where := 'x in (select id from core.sales)')", "it cannot read core.sales"),
        ("sample('data/sales_1.csv', size := 1)", "Declare a file as a source"),
        ("sample('core' || '.sales', size := 1)", "needs its input as one string"),
        ("sample(own, sise := 1)", 'no option "sise". Did you mean "size"'),
        ("sample(own, size := 0)", "in the call of sample, size: should be"),
    ],
)
def test_a_mart_is_held_to_its_kind_and_told_the_line(shop, call, message):
    shop.write("marts/m/mart.yml", "kind: independent")
    shop.write("marts/m/own.sql", "select 1 as x")
    shop.write("marts/m/a.sql", f"-- Some rows.\nselect *\nfrom {call}")
    with pytest.raises(UsageError, match=f"marts/m/a.sql, line 3: .*{message}"):
        shop.run()


def test_a_method_that_fails_names_its_mart_table(shop):
    shop.write("marts/m/a.sql", "from kmeans(core.sales, columns := amount, k := 3)")
    with pytest.raises(DataError, match=r"m\.a \(marts/m/a\.sql\): Cannot make 3 clusters"):
        shop.run()
