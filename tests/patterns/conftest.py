from collections import Counter
from itertools import combinations

import pyarrow as pa
import pytest


@pytest.fixture(params=["apriori", "eclat", "fpgrowth"])
def algorithm(request):
    return request.param


@pytest.fixture(scope="session")
def lines():
    """A table of (basket, item) rows, from baskets written as strings or lists."""

    def lines(baskets):
        rows = [(number, item) for number, basket in enumerate(baskets) for item in basket or [None]]
        return pa.table(
            {"basket": [row[0] for row in rows], "item": [row[1] for row in rows]},
            pa.schema({"basket": pa.int64(), "item": pa.string()}),
        )

    return lines


@pytest.fixture(scope="session")
def brute_force():
    """The count of every frequent itemset, by listing each basket's subsets."""

    def brute_force(baskets, min_count):
        counts = Counter(
            frozenset(subset)
            for basket in map(set, baskets)
            for size in range(1, len(basket) + 1)
            for subset in combinations(basket, size)
        )
        return {items: count for items, count in counts.items() if count >= min_count}

    return brute_force


@pytest.fixture
def itemsets(wh):
    """Mines, and gives the count of each itemset."""

    def itemsets(source, **options):
        rows = wh.mine("itemsets", source, **options).select("items, count").fetchall()
        found = {frozenset(items): count for items, count in rows}
        assert len(found) == len(rows)
        return found

    return itemsets


@pytest.fixture
def rules(wh):
    """Mines, and gives each rule's row by its (antecedent, consequent)."""

    def rules(source, **options):
        rows = wh.mine("rules", source, **options).to_arrow_table().to_pylist()
        found = {(frozenset(row["antecedent"]), frozenset(row["consequent"])): row for row in rows}
        assert len(found) == len(rows)
        return found

    return rules


@pytest.fixture(scope="session")
def shop():
    """Seeded baskets of the letters a to h, in which b tends to come with a, and d to avoid c."""
    import random

    def shop(baskets, seed=0):
        draw = random.Random(seed).random
        made = []
        for _ in range(baskets):
            basket = {item for place, item in enumerate("abcdefgh") if draw() < 0.55 - place * 0.05}
            basket |= {"b"} if "a" in basket and draw() < 0.7 else set()
            basket -= {"d"} if "c" in basket and draw() < 0.8 else set()
            made.append("".join(sorted(basket)))
        return made

    return shop
