"""The same SQL must give the same rows on both engines, or be refused."""

import pytest

from warehouse.engine.render import Sql, compose
from warehouse.engine.spark.dialect import translate
from warehouse.errors import UsageError

pytestmark = pytest.mark.xdist_group("spark")

TABLE = r"""
create table t as select * from (values
    (1, 'a', 7::bigint, 2.5e0, 1.15::decimal(12, 2), 'Ab,c\d ${x}', date '2024-01-31', timestamp '2024-12-31 23:59:58', [3, 1, 2]),
    (2, 'a', -7, 3.5e0, -2.50, ' it''s é ', date '2024-02-01', timestamp '2025-01-01 00:00:01', [5]),
    (3, 'b', 0, 0e0, 0.01, '', date '2023-12-31', timestamp '2021-01-03 12:00:00', []),
    (4, 'a', null, null, null, null, null, null, null),
    (5, 'a', 3, -0.6e0, 10.00, 'z', date '2024-03-10', timestamp '2024-03-10 02:30:00', [null, 4])
) as rows (id, "the `group`", n, x, money, s, d, ts, l)
"""  # noqa: E501

EXPRESSIONS = """
n / 2; 1 / n; money / 3; money / n; n // 2; n % 3; 5 % id; n * 0.5; -n / (n + 1) / (x - 1); x::bigint; money::integer
n::varchar; money::varchar; d::varchar; round(x); round(money, 1); ceil(x); floor(money); abs(n); sign(n); sqrt(abs(x))
ln(id); log(id); log2(id); exp(x); pow(x, 2); isnan(x); isinf(1 / x); isfinite(1 / x); greatest(n, 1); least(n, x)
coalesce(n, 0); nullif(n, 0); if(n > 0, 'y', 'n'); bit_count(id); 1::bigint << id; n & 6; n is distinct from 7
lower(s); upper(s); trim(s); ltrim(s); length(s); len(lower(s) || 'x'); substring(s, 2, 3); left(s, 2); right(s, 2)
replace(s, 'b', '\\'); concat(s, n); concat_ws('-', s, n); s || '${x}'; contains(s, 'b'); starts_with(s, 'A')
ends_with(s, 'z'); split_part(s, ',', 2); string_split(s, ','); chr(31); lpad(s, 3, '0'); md5(s); strpos(s, 'c')
reverse(s); regexp_matches(s, '^[A-Z]'); s like 'A%'; s ilike 'a%'; s like '%c\\d%'
year(d); quarter(d); month(d); week(ts); day(d); dayofweek(d); isodow(d); dayofyear(d); hour(ts); minute(ts)
extract(year from ts); date_part('month', d); date_trunc('month', d); date_trunc('week', ts)
strftime(ts, '%Y-%m-%d %H'); last_day(d); make_date(2024, id, 1); d + 1; d + interval 1 month; ts - interval 3 hour
d - date '2024-01-01'; ts::date
ts::date - d; date_diff('day', d, ts); date_diff('month', d, ts); date_diff('year', ts, d)
l[1]; l[id]; l[-1]; l[0]; l[1:2]; l[2:id]; len(l); list_sort(l); list_append(l, 1); list_concat(l, [1]); list_min(l)
list_contains(l, 1); list_has_all(l, [1, 2]); list_filter(l, lambda e: e > 1); list_transform(l, lambda e: e + id)
array_to_string(l, ', '); [id * e for e in range(1, 3)]; {'a': n}.a
row_number() over (order by n, id); rank() over (order by x desc); lag(n) over (order by id)
ntile(2) over (order by id); sum(money) over (order by id rows 1 preceding); last_value(n) over (order by id)
"""

AGGREGATES = """
count(*); count(distinct n); count_if(n > 0); sum(money); sum(n) filter (where n > 0); avg(money); avg(n)
min(s); max(d); median(x); median(n); quantile_disc(n, [0e0, 0.5]); quantile_cont(x, 0.3)
stddev(x); stddev_pop(x); variance(x); var_pop(n)
bool_and(n > 0); bool_or(n > 0); bit_or(id); arg_max(id, x); arg_min(id, x); arg_max(n, id); list_sort(list(n))
string_agg(s, '|' order by id); sum((abs(x) * 2e18)::bigint) / 2; avg(n) filter (where id > 1); sum(n) / count(*)
"""


def listed(expressions):
    each = [expression.strip() for line in expressions.strip().splitlines() for expression in line.split(";")]
    return ", ".join(f"{expression} as c{place}" for place, expression in enumerate(each))


QUERIES = {
    "expressions": f"select {listed(EXPRESSIONS)} from t order by id",
    "aggregates": f'select {listed(AGGREGATES)} from t group by "the `group`" order by min(id)',
    "qualify": 'select * from t qualify row_number() over (partition by "the `group`" order by x desc) = 1 order by id',
    "qualify first": "select s, n as s from t qualify rank() over (order by id) > 1 order by -id limit 2",
    "stars": "select * exclude (l) replace (n + 1 as n), id * 2 as twice, twice + 1 from T where twice > 2 order by id",
    "unnest": "select id, unnest(l) + 1 as a, unnest([1, 2]) as b from t order by all",
    "joins": "with t as (select id, n from main.t) select * from t anti join t as u on u.n = t.id "
    "left join (select id, main.t.s from main.t) using (id) order by id",
    "rollup": 'select "the `group`", sum(money) from t group by rollup (1) order by 1',
}


@pytest.mark.parametrize("name", QUERIES)
def test_both_engines_give_the_same_rows(cluster, same, name):
    db, query = cluster.local, Sql(QUERIES[name])
    db.run(Sql(TABLE))
    assert same(db.relation(cluster.download(query)), db.relation(compose("from {}", db.step("expected", query))))


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("select hash(a) from t", "hash"),
        ("select my_macro(a) from t", "my_macro"),
        ("select random() from t", "random"),
        ("select list(a order by a) from t", "ORDER BY"),
        ("select * from t asof join t as u on t.a > u.a", "ASOF"),
        ("select a from t union all by name select a from t", "BY NAME"),
        ("select a from t using sample 10", "SAMPLE"),
    ],
)
def test_what_would_differ_is_refused(query, named):
    with pytest.raises(UsageError, match=f"cannot be translated for Spark: .*{named}"):
        translate(query, lambda table: ("t", {"a": "BIGINT"}))
