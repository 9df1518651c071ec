from itertools import combinations

import pyarrow as pa
import pytest

from warehouse.errors import OptionError


def counts(*pairs):
    return {frozenset(items): count for *items, count in pairs}


def test_a_basket_of_several_columns(itemsets, algorithm):
    source = """from (values (1, 'x', 'a'), (1, 'x', 'b'), (1, 'y', 'a'), (null, 'y', 'b'), (2, 'x', null))
        t("till no", "order", "count")"""
    found = itemsets(source, basket=["till no", "order"], item="count", min_support=0.33, algorithm=algorithm)
    assert found == counts(("a", 2), ("b", 1), ("a", "b", 1))


def test_lists_count_their_empty_baskets(wh):
    rows = wh.mine("itemsets", pa.table({"item": [[10, 9, 9], [], None, [9]]})).select("items, support, items_text")
    assert rows.fetchall() == [([9], 0.5, "9"), ([10], 0.25, "10"), ([9, 10], 0.25, "9, 10")]


def test_flags_categories_and_bins(itemsets):
    source = pa.table(
        {
            "milk": [True, False, True, None],
            "tea": [1, 0, 0, 0],
            "city": ["Oslo", "Oslo", None, "Rome"],
            "age": [20, 30, 40, 50],
        }
    )
    found = itemsets(source, columns=source.column_names, bins=2, max_size=1)
    assert found == counts(("milk", 2), ("tea", 1), ("city=Oslo", 2), ("city=Rome", 1), ("age<40", 2), ("age>=40", 2))


def test_items_from_several_dimensions(rules):
    source = "from (values (1, 7, 'gold'), (1, 8, 'gold'), (2, 7, 'gold'), (3, 8, 'plain')) t(basket, sku, tier)"
    found = rules(source, item="sku", columns="tier", min_count=2)
    assert found[frozenset(["tier=gold"]), frozenset(["7"])]["confidence"] == 1


def test_labels_show_but_keys_count(wh):
    source = "from (values (1, 1, 'tea'), (2, 2, 'tea'), (2, 3, null)) t(basket, item, name)"
    rows = wh.mine("itemsets", source, label="name").select("items, count").fetchall()
    assert rows == [(["3"], 1), (["tea (1)"], 1), (["tea (2)"], 1), (["3", "tea (2)"], 1)]
    for name, count in [("tea", 3), ("tea (1)", 1), ("2", 2)]:
        assert len(wh.mine("itemsets", source, label="name", containing=name)) == count


@pytest.mark.parametrize("kind", ["frequent", "closed"])
def test_each_group_is_mined_on_its_own(wh, itemsets, lines, shop, algorithm, kind):
    stores = {"north": lines(shop(40)), None: lines(shop(90, seed=1))}
    source = pa.concat_tables(
        rows.append_column("store", pa.array([store] * len(rows), pa.string())) for store, rows in stores.items()
    )
    options = {"min_support": 0.1, "kind": kind, "algorithm": algorithm}
    rows = wh.mine("itemsets", source, by="store", **options).select("store, items, count").fetchall()
    for store, own in stores.items():
        assert {frozenset(items): count for at, items, count in rows if at == store} == itemsets(own, **options)


def test_top_rules_by_group(wh):
    source = "select n as basket, n % 2 as store, unnest(['a', 'b', 'c']) as item from range(7) t(n)"
    rows = wh.mine("rules", source, by="store", top=1).select("store, count, support").fetchall()
    assert rows == [(0, 4, 1), (1, 3, 1)]


def test_hierarchy(itemsets, shop, brute_force, algorithm):
    paths = {"a": "xpa", "b": "xpb", "c": "xqa", "d": "ypd", "e": "yre"}
    baskets = [[paths[item] for item in basket if item in paths] or ["zzz"] for basket in shop(40)]
    source = pa.Table.from_pylist(
        [dict(zip("btml", (number, *path), strict=True)) for number, basket in enumerate(baskets) for path in basket]
    )
    extended = [{path[:depth] for path in basket for depth in (1, 2, 3)} for basket in baskets]
    expected = {
        frozenset(" > ".join(path) for path in items): count
        for items, count in brute_force(extended, 4).items()
        if not any(a != b and b.startswith(a) for a in items for b in items)
        and (count >= 12 or any(len(path) == 3 for path in items))
    }
    options = {"min_support": 0.3, "level_support": {"l": 0.1}, "algorithm": algorithm}
    assert itemsets(source, basket="b", hierarchy=["t", "m", "l"], **options) == expected


def test_value_is_the_money_of_a_patterns_own_lines(wh):
    source = """from (values (1, 'a', 1), (1, 'a', 2), (1, 'b', 10), (1, 'c', 100), (2, 'a', 0.5), (2, 'c', null))
        t(basket, item, amount)"""
    found = wh.mine("itemsets", source, value="amount", min_value=13, rank_by="value").select("items_text, value")
    assert found.fetchall() == [("a, b, c", 113), ("b, c", 110), ("a, c", 103.5), ("c", 100), ("a, b", 13)]
    found = wh.mine("rules", source, value="amount", max_size=2, min_value=104).select("antecedent_text, value")
    assert sorted(found.fetchall()) == [("b", 110), ("c", 110)]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("select 1 as basket_id, 2 as item", {}, 'basket: .*Did you mean "basket_id"'),
        ("select 1 as basket, 2 as sku", {}, "item: name the column"),
        ("select 1 as basket, 2 as item, 3 as size", {"by": "size"}, "its own column"),
        ("select [1] as item, 2 as amount", {"value": "amount"}, "a row per item"),
    ],
)
def test_bad_layouts(itemsets, source, options, message):
    with pytest.raises(OptionError, match=message):
        itemsets(source, **options)


def test_small_groups_give_no_rule_that_rests_on_a_basket_or_two(cli, wh, algorithm):
    """The second shop has one huge basket, and the third has its top rules at a far lower count than the first."""
    rows = """
        select 1 as shop, i // 2 as basket, i % 2 as item from range(2000) t(i)
        union all select 2, 0, i from range(40) t(i)
        union all select 3, i // 2, i % 40 from range(200) t(i)
        union all select 1, i // 30, 10 + i % 30 from range(300) t(i)
    """
    top = wh.mine("rules", rows, by="shop", top=2, algorithm=algorithm)
    assert top.select("shop, count").fetchall() == [(1, 1000)] * 2 + [(3, 5)] * 2
    found = cli("mine", "rules", rows, "--by=shop", "--max-size=2", "--format=json")
    assert {row["shop"] for row in found.json()} == {1, 3}
    assert "No pattern for 1 group of fewer than 3 baskets" in found.err
    all_groups = wh.mine("rules", rows, by="shop", max_size=2, min_support=0.5, min_count=1)
    assert set(all_groups.select("shop, count").fetchall()) == {(1, 1000), (2, 1)}


def test_an_item_is_not_paired_with_its_own_attributes(rules, lines, shop, algorithm):
    rows = lines(shop(200)).drop_null().to_pylist()
    for row in rows:
        aisle = "abcdefgh".index(row["item"]) // 2
        row |= {"aisle": f"{aisle}", "floor": f"{aisle // 2}", "town": "Oslo" if row["basket"] % 9 else "Bodø"}
    options = {"item": "item", "columns": ["aisle", "floor", "town"], "max_size": 2, "min_confidence": 0}
    everything = rules(pa.Table.from_pylist(rows), own_attributes=True, **options)
    found = rules(pa.Table.from_pylist(rows), algorithm=algorithm, **options)
    on_one_line = {
        frozenset(pair)
        for row in rows
        for pair in combinations([row["item"], f"aisle={row['aisle']}", f"floor={row['floor']}"], 2)
    }
    assert found.keys() == {(a, c) for a, c in everything if a | c not in on_one_line} != everything.keys()
