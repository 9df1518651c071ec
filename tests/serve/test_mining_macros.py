"""The stored mining macros, against brute force, the reference and `warehouse mine`."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse import Warehouse
from warehouse.serve.macros import Limits, mining_macros


def connect(**limits):
    db = duckdb.connect(config={"threads": 1})
    for name, macro in mining_macros(replace(Limits(), **limits)).items():
        db.execute(f"create macro {name}({', '.join(macro.parameters)}) as table\n{macro.body}")
    return db


@pytest.fixture(scope="module")
def db():
    return connect()


def fill(db, baskets):
    """The columns are named like the macros' parameters, on purpose."""
    lines = [(number, item) for number, basket in enumerate(baskets) for item in basket]
    numbers, items = [number for number, _ in lines], [item for _, item in lines]
    db.execute(
        "create or replace table source as select unnest(?::int[]) as item, unnest(?::text[]) as basket",
        [numbers, items],
    )
    return db


def itemsets(db, support):
    rows = db.execute(f"select items, count from frequent_itemsets('source', 'item', 'basket', {support})").fetchall()
    return sorted(("".join(items), count) for items, count in rows)


def rules(db, support, confidence):
    query = f"from association_rules('source', 'item', 'basket', {support}, {confidence})"
    return sorted(("".join(row[0]), "".join(row[1]), *row[2:6]) for row in db.execute(query).fetchall())


def subsets(items):
    return ["".join(each) for size in range(1, len(items) + 1) for each in combinations(sorted(items), size)]


@settings(max_examples=12)
@given(
    kinds=st.lists(st.tuples(st.text("abcdef", min_size=1, max_size=7), st.integers(1, 70)), min_size=3, max_size=8),
    support=st.sampled_from(["0.01", "0.2", "0.5"]),
    confidence=st.sampled_from(["0", "0.5", "0.8", "1"]),
)
def test_agrees_with_brute_force(db, kinds, support, confidence):
    baskets = [basket for basket, times in kinds for _ in range(times)]
    total, counts = len(baskets), Counter(each for basket in baskets for each in subsets(set(basket)))
    frequent = {each: count for each, count in counts.items() if Fraction(count, total) >= Fraction(support)}
    expected = [
        (left, right, count, *map(pytest.approx, (count / total, share, share * total / counts[right])))
        for whole, count in frequent.items()
        for left in subsets(whole)[:-1]
        for right, share in [("".join(item for item in whole if item not in left), count / counts[left])]
        if Fraction(count, counts[left]) >= Fraction(confidence)
    ]
    assert itemsets(fill(db, baskets), support) == sorted(frequent.items())
    assert rules(db, support, confidence) == sorted(expected)


@pytest.mark.parametrize("support", ["0.28", "28e-2", "7 / 25", "'0.28'"])
def test_thresholds_are_exact(db, support):
    assert ("ab", 7) in itemsets(fill(db, ["ab"] * 7 + ["c"] * 18), support)


def test_a_null_item_is_none_but_its_basket_counts(db):
    fill(db, ["a", [None], "a"]).execute("insert into source values (null, 'a')")
    assert db.execute("from frequent_itemsets('source', 'item', 'basket', 0.1)").fetchall() == [
        (["a"], 1, 2, 2 / 3, "a")
    ]


def test_no_rows(db):
    assert rules(fill(db, []), 0.1, 0.1) == []


def test_odd_names_and_numeric_items(db):
    query = """
        with "my lines" as (select range // 2 as "Bon №", range % 2 * 8 + 2 as "select" from range(4))
        select items from frequent_itemsets('"my lines"', 'bon №', 'select', 1) where size = 2
    """
    assert db.execute(query).fetchall() == [([2, 10],)]


@pytest.mark.parametrize(
    ("support", "confidence", "fault"),
    [(0, 0.5, "min_support"), (5, 0.5, "min_support"), ("null", 0.5, "min_support"), (0.5, 80, "min_confidence")],
)
def test_bad_thresholds(db, support, confidence, fault):
    with pytest.raises(duckdb.Error, match=fault):
        rules(fill(db, ["ab"]), support, confidence)


def test_a_list_is_not_taken_for_one_item(db):
    with pytest.raises(duckdb.Error, match="unnest"):
        db.execute("with t as (select 1 as b, ['a'] as i) from frequent_itemsets('t', 'b', 'i', 1)").fetchall()


@pytest.mark.parametrize(("limit", "needed"), [("max_pairs", 10), ("max_itemsets", 31), ("max_rules", 180)])
def test_a_limit_gives_everything_or_refuses(limit, needed):
    assert len(rules(fill(connect(**{limit: needed}), ["abcde"]), 1, 0)) == 180
    with pytest.raises(duckdb.Error, match=f" {needed - 1} .*the limit"):
        rules(fill(connect(**{limit: needed - 1}), ["abcde"]), 1, 0)


@pytest.mark.parametrize("limit", [{"max_itemsets": 100}, {"max_itemsets": 5000}, {"max_bytes": 1000}])
def test_a_trillion_itemsets_are_refused(limit):
    with pytest.raises(duckdb.Error, match="Raise min_support"):
        itemsets(fill(connect(**limit), [[f"item {n}" for n in range(40)]] * 2), 1)


@pytest.mark.parametrize(
    ("baskets", "items", "limit"), [(1, 40, "1,000,000 itemsets"), (3, 12_000, "100,000,000 pairs")]
)
def test_huge_baskets_are_refused_before_counting(db, baskets, items, limit):
    lines = f"from range({baskets}) as a(b), range({items}) as c(i)"
    with pytest.raises(duckdb.Error, match=limit):
        db.execute(f"with t as ({lines}) from frequent_itemsets('t', 'b', 'i', 1)").fetchall()


def test_groceries(db, datasets):
    lines = (datasets / "groceries" / "groceries_baskets.csv").read_text().splitlines()
    fill(db, [line.split(",") for line in lines])
    assert len(itemsets(db, 0.001)) == 13_492
    assert len(rules(db, 0.001, 0.8)) == 413


@pytest.mark.parametrize(
    ("method", "macro", "thresholds"),
    [
        ("itemsets", "frequent_itemsets", {"min_support": Decimal("0.02")}),
        ("rules", "association_rules", {"min_support": Decimal("0.02"), "min_confidence": Decimal("0.3")}),
    ],
)
def test_same_rows_as_warehouse_mine(demo, method, macro, thresholds):
    warehouse, numbers = Warehouse(demo), ", ".join(map(str, thresholds.values()))
    stored = warehouse.sql(f"from {macro}('core.sales', 'basket_id', 'product_category', {numbers})")
    mined = warehouse.mine(method, "core.sales", basket="basket_id", item="product_category", **thresholds)
    mined = mined.select(*stored.columns)
    assert stored.types == mined.types
    assert sorted(stored.fetchall()) == sorted(mined.fetchall()) != []
