import math
from fractions import Fraction
from itertools import combinations

import pytest
from scipy import stats

from warehouse.errors import DataError

BASKETS, MIN_COUNT = 120, 5


def rule(text):
    return tuple(map(frozenset, text.split(">")))


@pytest.fixture(scope="module")
def counts(shop, brute_force):
    return brute_force(shop(BASKETS), MIN_COUNT)


@pytest.fixture(scope="module")
def confidences(counts):
    """Every rule that the frequent itemsets give, with its exact confidence."""
    return {
        (frozenset(left), whole - set(left)): Fraction(count, counts[frozenset(left)])
        for whole, count in counts.items()
        for size in range(1, len(whole))
        for left in combinations(whole, size)
    }


@pytest.fixture
def mined(rules, lines, shop):
    return lambda **options: rules(lines(shop(BASKETS)), **{"min_count": MIN_COUNT, **options})


def test_cases_worked_on_paper(rules, lines, algorithm):
    def mined(baskets, **options):
        return rules(lines(baskets), algorithm=algorithm, **options)

    row = mined(["bmw", "bsml", "mbl", "ms", "rbl"], min_count=2)[rule("b>m")]
    expected = {"support": 0.6, "confidence": 0.75, "lift": 0.9375, "expected_count": 3.2, "jaccard": 0.6}
    expected |= {"chi_squared": 0.3125, "mutual_information": 0.072906}
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)

    row = mined(["ABC"] * 800 + ["AB"] * 1200 + [""] * 98_000, min_count=800, min_confidence=0.4)[rule("AB>C")]
    assert (row["support"], row["confidence"]) == (0.008, 0.4)
    assert sum(len(a | c) == 5 for a, c in mined(["abcde"], min_confidence=0)) == 2**5 - 2
    assert mined(["AB", "AB", "C"])[rule("A>B")]["conviction"] == math.inf
    row = mined(["AAB", "B"])[rule("A>B")]
    assert (row["confidence"], row["conviction"]) == (1, None)
    assert rule("AB>C") not in mined(["ABC", "ABC", "D"], redundant=False)
    assert mined([]) == mined(["A", "B"]) == {}


@pytest.mark.parametrize(("confidence", "count", "single"), [(0.5, 5829, 5668), (0.8, 413, 410)])
def test_groceries(rules, datasets, algorithm, confidence, count, single):
    source = f"select basket_id as basket, item from '{datasets}/groceries/groceries_long.csv'"
    found = rules(source, min_support=0.001, min_confidence=confidence, algorithm=algorithm)
    assert (len(found), sum(len(right) == 1 for _, right in found)) == (count, single)


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({}, lambda a, c: True),
        ({"max_antecedent": 2, "max_consequent": 1}, lambda a, c: len(a) <= 2 and len(c) == 1),
        ({"min_size": 3, "max_size": 3}, lambda a, c: len(a | c) == 3),
        ({"consequent": ["b", "g"], "not_antecedent": "a"}, lambda a, c: c & {"b", "g"} and "a" not in a),
        ({"antecedent": "e", "not_consequent": "b"}, lambda a, c: "e" in a and "b" not in c),
        ({"containing": "f", "excluding": "c"}, lambda a, c: "f" in a | c and "c" not in a | c),
    ],
)
def test_selection_by_items_and_length(mined, confidences, algorithm, options, holds):
    found = mined(min_confidence=0.4, algorithm=algorithm, **options)
    expected = {key: float(share) for key, share in confidences.items() if share * 5 >= 2 and holds(*key)}
    assert expected
    assert {key: row["confidence"] for key, row in found.items()} == expected


def test_selection_by_strength(mined, counts, confidences):
    confident = {key: share for key, share in confidences.items() if share * 2 >= 1}

    def such_that(holds):
        return {(a, c) for (a, c), share in confident.items() if holds(a, c, share)}

    def is_minimal(a, c, share):
        return not any(left < a and right == c and other >= share for (left, right), other in confident.items())

    assert mined(min_lift=1.2).keys() == such_that(lambda a, c, share: share * BASKETS * 5 >= counts[c] * 6)
    assert mined(both_directions=False).keys() == such_that(lambda a, c, share: share >= confidences[c, a])
    assert mined(redundant=False).keys() == such_that(is_minimal)
    assert mined(redundant=False, antecedent="e").keys() == such_that(
        lambda a, c, share: "e" in a and is_minimal(a, c, share)
    )
    assert mined(kind="maximal", max_size=3).keys() == such_that(
        lambda a, c, _: len(a | c) <= 3 and not any(other > a | c for other in counts)
    )
    top = [row["count"] for row in mined(min_count=None, top=15).values()]
    assert top == sorted((counts[a | c] for a, c in confident), reverse=True)[:15]


def test_measures_agree_with_mlxtend_and_scipy(mined, counts):
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules

    found = mined(min_confidence=0.6)
    frequent = pd.DataFrame({"itemsets": list(counts), "support": [n / BASKETS for n in counts.values()]})
    theirs = association_rules(frequent, BASKETS, min_threshold=0.6 - 1e-9).to_dict("records")
    assert len(found) == len(theirs)
    for their in theirs:
        left, right = their["antecedents"], their["consequents"]
        both, a, c = counts[left | right], counts[left], counts[right]
        cells = [[both, a - both], [c - both, BASKETS - a - c + both]]
        test = stats.chi2_contingency(cells, correction=False)
        flags = [[1] * a + [0] * (BASKETS - a), [1] * both + [0] * (a - both) + [1] * (c - both) + [0] * cells[1][1]]
        names = ["support", "confidence", "lift", "leverage", "conviction", "jaccard", "kulczynski"]
        expected = {name: their[name] for name in names} | {
            "antecedent_support": their["antecedent support"],
            "consequent_support": their["consequent support"],
            "expected_count": test.expected_freq[0, 0],
            "chi_squared": test.statistic,
            "p_value": test.pvalue,
            "phi": stats.pearsonr(*flags).statistic,
            "cosine": both / math.sqrt(a * c),
            "imbalance_ratio": abs(a - c) / (a + c - both),
            "mutual_information": stats.entropy(sum(cells, []), test.expected_freq.ravel(), base=2),  # noqa: RUF017
        }
        assert {name: found[left, right][name] for name in expected} == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("correction", ["holm", "bonferroni", "fdr", "none"])
def test_significance_agrees_with_statsmodels(mined, correction):
    from statsmodels.stats.multitest import multipletests

    everything = mined(min_confidence=0)
    p_values = [row["p_value"] if row["phi"] > 0 else 1 for row in everything.values()]
    if correction != "none":
        p_values = multipletests(p_values, method=correction.replace("fdr", "fdr_bh"))[1]
    expected = {key: p for key, p in zip(everything, p_values, strict=True) if p <= 0.05}
    found = mined(min_confidence=0, significance=0.05, correction=correction)
    assert expected
    assert {key: row["p_adjusted"] for key, row in found.items()} == pytest.approx(expected)


def test_negative_rules(mined, shop, brute_force, counts, algorithm):
    together = brute_force(shop(BASKETS), 1)
    expected = {}
    for left, count in counts.items():
        for right in (items for items in counts if len(items) == 1):
            chance, both = Fraction(count * counts[right], BASKETS), together.get(left | right, 0)
            if both < chance and min(chance, count - both) >= MIN_COUNT and 10 * (count - both) >= 7 * count:
                expected[left, right] = count - both
    found = mined(negative=True, min_confidence=0.7, algorithm=algorithm)
    assert {key: row["count"] for key, row in found.items()} == expected
    assert found[rule("c>d")]["consequent_text"] == "not d"
    assert found[rule("c>d")]["lift"] > 1


def test_substitutes_stay_within_a_category(rules, lines, shop):
    source = lines(shop(BASKETS))
    aisles = ["drinks" if item in ("c", "d") else item for item in source["item"].to_pylist()]
    assert rules(source.append_column("aisle", [aisles]), substitutes="aisle").keys() == {rule("c>d"), rule("d>c")}


def test_too_many_rules_are_refused(rules, lines):
    with pytest.raises(DataError, match=r"more rules than the limit of 100 .*\n.*max_consequent"):
        rules(lines(["abcdef"]), max_patterns=100)


@pytest.mark.parametrize("flags", [[], ["--algorithm", "apriori", "--no-redundant", "--consequent", "b"]])
def test_shown_sql_gives_the_same_rows_in_the_stock_shell(cli, shell, tmp_path, lines, shop, flags):
    import pyarrow.parquet

    pyarrow.parquet.write_table(lines(shop(BASKETS)), tmp_path / "lines.parquet")
    command = ["mine", "rules", f"select * from '{tmp_path}/lines.parquet'", "--min-count", 9, *flags]
    columns = ["antecedent_text", "consequent_text", "count", "lift", "rule_id"]
    ours, theirs = cli(*command, "--format", "json").json(), shell(cli(*command, "--show-sql").out)
    assert ours
    assert [[row[name] for name in columns] for row in ours] == [[row[name] for name in columns] for row in theirs]
