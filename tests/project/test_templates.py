import datetime as dt
from decimal import Decimal

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from warehouse import UsageError, Warehouse
from warehouse.project.declaration import Origin
from warehouse.project.templates import Templates


def rendered(text, **variables):
    return Templates(variables, "dev").render(text, Origin("t.sql"))


def result(text, **variables):
    return duckdb.sql(rendered(text, **variables).text)


@given(st.text(st.sampled_from("'\"\\$-/*{}%\n;aé<&"), min_size=1))
def test_text_stays_text_wherever_it_lands(value):
    found = result(
        """select {{ var('v') }}, '<{{ var('v') }}>', e'{{ var('v') }}', $$<{{ var('v') }}>$$, 1 as "c{{ var('v') }}",
        2 as x_{{ var('v') }}, 3 as {{ var('v') | name }} -- {{ var('v') }}""",
        v=value,
    )
    assert found.fetchall() == [(value, f"<{value}>", value, f"<{value}>", 1, 2, 3)]
    assert found.columns[-3:] == [f"c{value}", f"x_{value}", value]


def test_values_keep_their_types():
    day = dt.date(2024, 3, 1)
    query = (
        "select {{ var('day') }}, 1 -{{ var('n') }}, {{ var('rate') }}, 'b' in ({{ var('list') }}), {{ target.name }}"
    )
    assert result(query, day=day, n=-2, rate=0.1, list=["a", "b"]).fetchall() == [(day, 3, Decimal("0.1"), True, "dev")]
    assert result("select {{ var('x', 5) }}, {{ \"it's\" }}, {{ '1 + 1' | sql }}").fetchall() == [(5, "it's", 2)]


def test_loops_and_macros_as_dbt_has_them():
    found = result("""
        {% macro paid(way) %}sum(amount) filter (way = '{{ way }}'){% endmacro %}
        select {% for way in ["card", "gift card"] %}{{ paid(way) }} as {{ way }}_amount, {% endfor %}
        from (values ('card', 1), ('gift card', 2)) as t (way, amount) {# it's a comment #}
    """)
    assert (found.columns, found.fetchall()) == (["card_amount", "gift card_amount"], [(1, 2)])


@pytest.mark.parametrize(
    "sql",
    [
        "select '{{1,2},{3,4}}', 'a' like '{%', {'a': {'b': 1}} -- {{ x }}",
        "select map {{'a': 1}: 2}",
        'select \'{{ var("x") }}\' as "{{ y }}" /* {% if %} */',
    ],
)
def test_sql_without_jinja_is_left_as_it_is(sql):
    assert rendered(sql).text == sql


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select\n{{ var('strat') }}", 'line 2: there is no variable "strat". Did you mean "start"'),
        ("select\n'{{ var('strat') }}'", "line 2: there is no variable"),
        ("\n\nselect {{ start }}", 'line 3: "start" is not defined. Read a variable as'),
        ("from {{ ref('x') }}", "Name the table itself"),
        ("select 1\n{% if %}", "line 2: the Jinja is not valid"),
        ("select 'a' in ('{{ [var('start')] | join(\"','\") }}')", "quoted for you"),
        ("select '{{ env_var('HOME') }}{{ var('start') }}'", "under `vars`"),
        ("select {{ 1 / 0 }}", "division by zero"),
        ("select {{ var }}", "not valid"),
    ],
)
def test_mistakes_name_their_line(sql, message):
    with pytest.raises(UsageError, match=message):
        rendered(sql, start=1)


def test_separators_are_sql_and_tags_in_quotes_are_rendered():
    query = "{% for n in [1, 2] %} select {{ n }} {{ 'union all' if not loop.last }} {% endfor %}"
    assert result(query).fetchall() == [(1,), (2,)]
    assert result("select '{{ target.name }}', '{% if var('b') %}y{% endif %}'", b=True).fetchall() == [("dev", "y")]
    assert result("select count(*) > 0 from {{ var('t') | table }}", t="pg_catalog.pg_type").fetchall() == [(True,)]


def test_a_variable_keeps_its_kind(cli, write):
    write("warehouse.yml", "vars: {a: False, b: true, c: 'False', n: 1, day: 2024-01-01}")
    write("marts/m/t.sql", "select {{ var('a') }} as a, {{ var('b') }} as b, {{ var('c') }} as c, {{ var('n') }} as n")
    assert cli("run", "--var", "b=FALSE", "--var", "n=2.5").status == 0
    assert cli("sql", "from m.t", "--format=json").json() == [{"a": False, "b": False, "c": "False", "n": 2.5}]
    for assignment in ("b=flase", "n=1,5", "n=true", "day=2024-13-01"):
        assert "is not" in cli("run", "--var", assignment).err


def test_errors_in_the_sql_name_the_line_of_the_template(wh, write):
    write("marts/m/t.sql", "select\n{% for n in range(9) %}\n{{ n }},\n{% endfor %}\nfrom nowhere")
    with pytest.raises(UsageError, match=r"t\.sql, line 5"):
        wh.run()


def test_a_variable_rebuilds_what_uses_it(cli, write, tmp_path):
    write("warehouse.yml", "vars: {least: 2, code: '007', codes: [a], rate: 1.50}")
    write(
        "marts/m/a.sql",
        "select n, {{ var('code') }} as code, [{{ var('codes') }}] as codes from range({{ var('least') }}) t(n)",
    )
    write("marts/m/b.sql", "select {{ var('rate') }} as rate")
    write("marts/m/mart.yml", "checks: {few: {sql: \"from a where n > {{ var('least') }}\"}}")
    assert cli("run").status == 0
    changed = cli("run", "--var", "least=3", "--var", "code=12", "--var", "codes=x,y", "--format=json").json()
    assert [step["name"] for step in changed["steps"] if step["kind"] == "table"] == ["m.a"]
    assert Warehouse(tmp_path).sql("select count(*), max(code), max(codes) from m.a").fetchall() == [
        (3, "12", ["x", "y"])
    ]
    assert cli("run").status == 0
    assert Warehouse(tmp_path).sql("select count(*), max(code) from m.a").fetchall() == [(2, "007")]
    assert 'Did you mean "least"' in cli("run", "--var", "leest=3").err
    assert "NAME=VALUE" in cli("run", "--var", "least").err
