import os
import re
from unittest.mock import patch

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse.errors import DataError, OptionError
from warehouse.mining.patterns import pairs

SMALL = ["bmw", "bsml", "mbl", "ms", "rbl"]
WIDE = [[f"item {number}" for number in range(40)]]


def counts(**by_letters):
    return {frozenset(letters): count for letters, count in by_letters.items()}


def of_kind(frequent, kind):
    def is_covered(items):
        supersets = [count for other, count in frequent.items() if other > items]
        return {"frequent": False, "closed": frequent[items] in supersets, "maximal": bool(supersets)}[kind]

    return {items: count for items, count in frequent.items() if not is_covered(items)}


@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        (SMALL, {"min_count": 2}, counts(b=4, m=4, l=3, s=2, bm=3, bl=3, ml=2, ms=2, bml=2)),
        (SMALL, {"min_count": 2, "kind": "closed"}, counts(b=4, m=4, bm=3, bl=3, ms=2, bml=2)),
        (SMALL, {"min_count": 2, "kind": "maximal"}, counts(ms=2, bml=2)),
        (["AB"] * 7 + [""] * 18, {"min_support": 0.28}, counts(A=7, B=7, AB=7)),
        (["AAB", "B"], {"min_count": 1}, counts(A=1, B=2, AB=1)),
        (["ABC", "ABC"], {"min_count": 1, "kind": "closed"}, counts(ABC=2)),
        (["AB", "AC", "C"], {"min_count": 1, "kind": "maximal"}, counts(AB=1, AC=1)),
        (["A", "", ""], {"min_support": 0.5}, {}),
        ([], {}, {}),
        (WIDE, {"min_count": 1, "kind": "closed"}, {frozenset(WIDE[0]): 1}),
        (WIDE, {"min_count": 1, "kind": "maximal"}, {frozenset(WIDE[0]): 1}),
    ],
)
def test_cases_worked_on_paper(itemsets, lines, algorithm, baskets, options, expected):
    assert itemsets(lines(baskets), algorithm=algorithm, **options) == expected


@settings(max_examples=settings().max_examples // 2)
@given(
    baskets=st.lists(st.text("abcdef", max_size=8), min_size=3, max_size=12),
    copies=st.sampled_from([1, 70]),
    min_count=st.integers(1, 3),
    kind=st.sampled_from(["frequent", "closed", "maximal"]),
    max_size=st.sampled_from([None, None, 3]),
    containing=st.booleans(),
    long=st.sampled_from([64, 1, 3, 4]),
)
def test_agrees_with_brute_force(
    itemsets, lines, brute_force, algorithm, baskets, copies, min_count, kind, max_size, containing, long
):
    baskets = [*baskets, "ce"] * copies
    wanted = ["c", "e"] if containing else []
    expected = {
        items: count
        for items, count in of_kind(brute_force(baskets, min_count * copies), kind).items()
        if len(items) <= (max_size or 9) and (not wanted or items & set(wanted))
    }
    options = {"min_count": min_count * copies, "kind": kind, "max_size": max_size, "containing": wanted}
    with patch.multiple(pairs, NEVER_LONG=long, MIN_PAIRS_SAVED=0, MAX_LONG_BASKETS=400):
        assert itemsets(lines(baskets), algorithm=algorithm, **options) == expected


@pytest.mark.parametrize("kind", ["frequent", "closed"])
def test_one_giant_basket_is_no_explosion(itemsets, kind):
    """Each of 30,000 items is in a basket of its own, twice, and all are in basket 0."""
    source = """
        select i + 1 as basket, i // 2 as item from range(60000) t(i)
        union all select 0, i from range(30000) t(i)
        union all select unnest([1, 2]), 7"""
    expected = {frozenset([item]): 3 for item in range(30000)} | {frozenset([7]): 5, frozenset([0, 7]): 3}
    if kind == "closed":
        del expected[frozenset([0])]
    assert itemsets(source, min_count=3, kind=kind) == expected


def test_a_very_deep_explosion_is_refused(itemsets, algorithm):
    with pytest.raises(DataError, match="limit of 1,000 itemsets"):
        source = "select b as basket, i as item from range(2) a(b), range(20000) t(i)"
        itemsets(source, min_count=2, max_patterns=1000, algorithm=algorithm)


def test_too_many_pairs_are_refused(itemsets, lines, shop):
    with patch.multiple(pairs, NEVER_LONG=7, MAX_PAIRS=100), pytest.raises(DataError, match="algorithm to fpgrowth"):
        itemsets(lines(shop(100)), min_count=1)


PUBLIC = {
    ("groceries/groceries_baskets.csv", 10): {"frequent": 13_492, "closed": 13_464, "maximal": 7_794},
    ("fimi/chess.dat", 2000): {"frequent": 166_580, "closed": 68_967, "maximal": 2_419},
    ("fimi/mushroom.dat", 1625): {"frequent": 53_583, "closed": 1_197, "maximal": 158},
    ("fimi/mushroom.dat", 813): {"frequent": 574_431},
    ("fimi/T10I4D100K.dat", 100): {"frequent": 27_532},
}
SLOW = {"eclat": {68_967, 2_419, 574_431}, "apriori": {68_967, 2_419, 574_431, 53_583, 27_532, 33_919}}


def skip_if_slow(algorithm, count):
    if count in SLOW.get(algorithm, ()) and os.environ.get("HYPOTHESIS_PROFILE") != "thorough":
        pytest.skip("runs with HYPOTHESIS_PROFILE=thorough")


@pytest.mark.parametrize(
    ("file", "min_count", "kind", "count"), [(*case, *each) for case, kinds in PUBLIC.items() for each in kinds.items()]
)
def test_public_data(wh, datasets, algorithm, file, min_count, kind, count):
    skip_if_slow(algorithm, count)
    items = "string_split(line, ',')" if file.endswith(".csv") else "string_split(trim(line), ' ')"
    source = f"select {items} as item from read_csv('{datasets / file}', delim = '|', header = 0, names = ['line'])"
    assert len(wh.mine("itemsets", source, min_count=min_count, kind=kind, algorithm=algorithm)) == count


@pytest.fixture(scope="module")
def journey():
    from benchmarks.data import complete_journey

    return duckdb.sql(f"""
        select basket_id as basket, product_id, product_type
        from '{complete_journey("transactions")}' left join '{complete_journey("products")}' using (product_id)
    """).to_arrow_table()


@pytest.mark.parametrize(("item", "count"), [("product_id", 2_092), ("product_type", 33_919)])
def test_complete_journey(wh, journey, algorithm, item, count):
    skip_if_slow(algorithm, count)
    assert len(wh.mine("itemsets", journey, item=item, min_count=156, algorithm=algorithm)) == count


def test_no_hidden_cap_on_length(itemsets, lines, algorithm):
    assert len(itemsets(lines(["abcdefghijk"]), min_count=1, algorithm=algorithm)) == 2047


def test_an_explosion_is_refused(itemsets, lines, algorithm):
    with pytest.raises(DataError, match="limit of 5,000,000 itemsets"):
        itemsets(lines(WIDE), min_count=1, algorithm=algorithm)
    assert len(itemsets(lines(WIDE), min_count=1, max_size=3, algorithm=algorithm)) == 40 + 780 + 9880


def test_a_refusal_names_a_support_that_fits(itemsets, lines, shop, algorithm):
    source, options = lines(shop(200)), {"algorithm": algorithm, "max_patterns": 30}
    with pytest.raises(DataError) as refused:
        itemsets(source, min_count=1, **options)
    support, found = re.search(r"min_support ([\d.]+)\) would fit, with (\d+)", str(refused.value)).groups()
    assert 15 < len(itemsets(source, min_support=support, **options)) == int(found)


def test_top_needs_no_support(itemsets, lines, shop, brute_force, algorithm):
    baskets = shop(200)
    found = itemsets(lines(baskets), top=12, min_size=2, algorithm=algorithm)
    everything = {items: count for items, count in brute_force(baskets, 1).items() if len(items) > 1}
    assert found.items() <= everything.items()
    assert list(found.values()) == sorted(everything.values(), reverse=True)[:12]


@pytest.mark.parametrize(("share", "min_count", "note"), [(0.5, 400, "Verified"), (0.001, 20, "too small")])
def test_a_sample_gives_exact_counts(wh, itemsets, lines, shop, brute_force, algorithm, share, min_count, note):
    baskets, said = shop(2000), []
    wh.progress.say = said.append
    found = itemsets(lines(baskets), sample=share, min_count=min_count, algorithm=algorithm)
    assert found == brute_force(baskets, min_count)
    assert note in said[0]


def test_excluded_items_leave_their_baskets_in_the_total(wh, lines):
    rows = wh.mine("itemsets", lines(["ab", "b"]), excluding="b").select("items, support").fetchall()
    assert rows == [(["a"], 0.5)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 0.1, "min_count": 2}, "not both"),
        ({"min_support": 5}, "less than or equal to 1"),
        ({"containing": "milc"}, 'Did you mean "milk"'),
        ({"min_value": 3}, "needs value"),
        ({"hierarchy": "product"}, "level columns"),
        ({"top": 3, "rank_by": "value", "value": "basket"}, "needs min_support"),
    ],
)
def test_bad_options(itemsets, lines, options, message):
    with pytest.raises(OptionError, match=message):
        itemsets(lines([["milk"]]), **options)


def test_nothing_frequent_gives_columns_and_a_hint(cli):
    outcome = cli("mine", "itemsets", "select 1 as basket, 'a' as item", "--min-count", 2, "--format", "csv")
    assert outcome.out.split() == ["items,size,count,support,items_text"]
    assert "lower min_support" in outcome.err
