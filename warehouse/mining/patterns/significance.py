"""Corrects for multiple testing over the whole search space, by layered critical values (Webb, 2008).

A rule that was never counted, because its itemset was not frequent, was tested all the same: it lost by chance, as
others won. So every rule that the frequent items could form counts as a test. Long rules are by far the most
numerous, so each size has its own share of the level: half as much as the size before.
"""

from math import comb, log

from warehouse.mining.patterns.mine import Mined
from warehouse.mining.patterns.rule_options import Rules


def log_tests_by_size(mined: Mined, options: Rules) -> list[tuple[int, float]]:
    """For each size of rule: the logarithm of the number of tests, over that size's share of the level."""
    sizes = range(max(2, options.min_size), max(2, options.min_size, mined.itemsets.max_size + options.is_negative) + 1)
    if options.correction == "none":
        return [(size, 0.0) for size in sizes]
    groups = mined.search.db.rows(mined.search.sql("searched_items", itemsets=mined.itemsets.table))
    longest = options.max_rule_size
    all_shares = 1 - 0.5 ** max(1, longest - sizes[0] + 1) if longest else 1
    layers = []
    for layer, size in enumerate(sizes, 1):
        itemsets = sum(comb(items, size) - comb(items - required, size) * (required > 0) for items, required in groups)
        tests = max(1, itemsets * options.splits(size))
        layers.append((size, log(tests) + log(all_shares) + layer * log(2)))
    return layers
