"""What every script that `--show-sql` prints should look like."""

import re

import pytest

from warehouse.engine.render import Sql, render
from warehouse.engine.script import format_script

BASKETS = {"basket": "basket", "item": "item", "min_count": 2}
CASES = [
    ("rules", BASKETS),
    ("rules", BASKETS | {"algorithm": "apriori", "min_lift": 1}),
    ("rules", BASKETS | {"by": "shop", "top": 3, "value": "amount", "redundant": False, "significance": 0.5}),
    ("rules", BASKETS | {"negative": True}),
    ("itemsets", BASKETS | {"kind": "closed", "containing": "a", "excluding": "d"}),
    ("sequences", {"sequence": "shop", "order": "basket", "item": "item", "min_count": 2, "algorithm": "spade"}),
    ("normalize", {"columns": ["amount"], "by": "shop", "apply": "sql"}),
    ("kmeans", {"columns": ["amount", "basket"], "k": 2}),
    ("communities", {"basket": "basket", "item": "item"}),
]


@pytest.fixture
def sales(write):
    baskets = ["abc", "abcd", "ab", "bcd", "ac", "abc", "d", "abcd"]
    rows = [f"{n},s{n % 2},{item},{n + 0.5}" for n, basket in enumerate(baskets) for item in basket]
    return write("sales.csv", "\n".join(["basket,shop,item,amount", *rows, ""]))


@pytest.mark.parametrize(("method", "options"), CASES)
def test_a_script_is_tidy(wh, sales, method, options):
    script = wh.mining_sql(method, sales, **options)
    assert not re.search(r"\bwhere (true|not false)\b", script)
    macros = re.findall(r"temp macro (\w+)", script)
    assert macros and len(macros) == len(set(macros))

    before, reading, mining = re.split(r"^-- ==== (?:Read the file|Mine: \w+) ====$", script, flags=re.MULTILINE)
    assert "read_csv" in reading and "read_csv" not in before + mining

    lines = script.splitlines()
    widths = [len(line) - len(line.lstrip()) for line in lines]
    assert [line for line, width in zip(lines, widths, strict=True) if width % 4] == []
    opens = [number for number, line in enumerate(lines) if re.search(r"(\(|^ *select)$", line)]
    assert [lines[number : number + 2] for number in opens if widths[number + 1] <= widths[number]] == []


def test_a_subquery_is_indented_but_its_strings_are_not():
    subquery = Sql("-- It's a row.\nselect 'a\nb' as \"c\nd\", $x$e\nf$x$,\ne'g\\'\nh'")
    expected = "(\n    -- It's a row.\n    select 'a\nb' as \"c\nd\", $x$e\nf$x$,\n    e'g\\'\nh'\n)"
    assert expected in render("mining/patterns/rule_items", rules=subquery).text


def test_a_users_sql_is_shown_as_typed(wh, sales):
    query, condition = f"select *\n  from '{sales}'", "amount > 0\n   and item <> 'x\n y'"
    script = wh.mining_sql("itemsets", query, where=condition)
    assert query in script and condition in script


def test_a_macro_is_defined_again_only_if_it_has_changed():
    one, two = (Sql(f"create or replace temp macro m() as {value}") for value in (1, 2))
    assert re.findall(r"\d", format_script([one, one, two, one])) == ["1", "2", "1"]
