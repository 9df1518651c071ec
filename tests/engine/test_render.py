from contextlib import suppress

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import nodes

from warehouse.engine import parse
from warehouse.engine.render import Name, _environment, compose

VALUES = st.one_of(
    st.text(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.decimals(-(10**9), 10**9, places=4),
    st.dates(),
    st.datetimes(),
    st.booleans(),
    st.none(),
)


@given(st.lists(VALUES, min_size=1, max_size=20))
def test_a_value_comes_back_as_it_went_in(values):
    assert duckdb.sql(compose("select {}", values).text).fetchall() == [tuple(values)]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_any_text_can_be_a_name(text):
    assert duckdb.sql(compose("select 1 as {}", Name(text)).text).columns == [text]


def test_a_negative_number_does_not_open_a_comment():
    assert duckdb.sql(compose("select 1 -{}", -2).text).fetchall() == [(3,)]


@pytest.mark.parametrize("text", ["1) or (1", "1; select 2", "select 1", "'open", ""])
def test_only_a_whole_expression_is_one(text):
    with pytest.raises(parse.SqlError):
        parse.expression(text)


def test_no_template_prints_a_constant_string():
    """Jinja folds those while it compiles, and they then escape the quoting."""
    environment, folded = _environment(), []
    for name in environment.list_templates(["sql"]):
        tree = environment.parse(environment.loader.get_source(environment, name)[0])
        for output in tree.find_all(nodes.Output):
            for node in output.nodes:
                with suppress(nodes.Impossible):
                    if not isinstance(node, nodes.TemplateData) and isinstance(node.as_const(), str):
                        folded.append(f"{name}:{node.lineno}")
    assert folded == []


def test_the_script_for_a_basket_file_gives_only_its_rows(wh, write, shell):
    path = write("baskets.csv", "a,b\na\n")
    rows = shell(wh.mining_sql("itemsets", path, layout="baskets", min_count=2))
    assert [(row["items_text"], row["count"]) for row in rows] == [("a", 2)]
