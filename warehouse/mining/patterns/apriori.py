"""Apriori (Agrawal and Srikant, "Fast Algorithms for Mining Association Rules", 1994) in plain joins.

This SQL is written to be read. A level has a column for each item: `item_1`, `item_2` and so on.
"""

from warehouse.engine.render import Name, Sql, compose
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.search import ItemsetTable, Search, level_name

# What one level may cost. Pairs and triples, which are what people read, may cost `SHORT_LEVEL_FACTOR` times as much.
MAX_CANDIDATES, MAX_JOINED_ROWS, SHORT_LEVEL_FACTOR = 1_000_000, 100_000_000, 20


class TooLargeForJoins(Exception):
    """Plain joins would be very slow on this input."""


def apriori(search: Search) -> ItemsetTable:
    db = search.db
    with search.baskets.trial() as keep:  # so that an empty level, or a search that gives up, is not in the script
        levels = [search.step("apriori/frequent_items")]
        found, used = db.count(levels[0]), [*levels]
        while len(levels) != search.max_size and found <= search.max_patterns:
            search.progress.update(f"{found:,} itemsets, counting those of {len(levels) + 1} items")
            steps = _pairs(search, levels[0]) if len(levels) == 1 else _longer_itemsets(search, levels)
            if not steps or not (added := db.count(steps[-1])):
                break
            levels.append(steps[-1])
            used += steps
            found += added
        if found > search.max_patterns:
            raise TooMany
        keep += used
    all_levels = search.sql("apriori/all_levels", levels=levels, columns=_item_columns(len(levels)))
    table = search.step("prefix_tree", "frequent_itemsets", itemsets=all_levels, last_id=0)
    return ItemsetTable(table, found, len(levels), is_textbook=True)


def _pairs(search: Search, frequent_items: Name) -> list[Name]:
    sizes = search.db.rows(search.sql("basket_sizes", basket_items=search.baskets.basket_items))
    pairs = [(size * (size - 1) // 2, baskets) for size, baskets in sizes] or [(0, 0)]
    _check_cost(2, candidates=pairs[0][0], joined_rows=sum(each * baskets for each, baskets in pairs))
    return [search.step("apriori/frequent_pairs", frequent_items=frequent_items)]


def _longer_itemsets(search: Search, levels: list[Name]) -> list[Name]:
    """The next level's candidates and then its frequent itemsets, or nothing if it has no candidates."""
    db, size = search.db, len(levels) + 1
    columns = _item_columns(size)
    siblings = "select sum(n * (n - 1) // 2) from (select count(*) as n from {} group by {})"
    _check_cost(size, candidates=db.value(compose(siblings, levels[-1], columns[:-2])))
    candidates = search.step(
        "apriori/candidates", level_name("candidate", size), shorter=levels[-1], size=size, columns=columns
    )
    first_item_rows = db.value(compose("select sum(count) from {} join {} on item = item_1", candidates, levels[0]))
    if not first_item_rows:
        return []
    _check_cost(size, joined_rows=first_item_rows * (size - 1))
    frequent = search.step(
        "apriori/frequent_candidates", level_name("frequent", size), candidates=candidates, size=size, columns=columns
    )
    return [candidates, frequent]


def _item_columns(size: int) -> list[Sql]:
    return [Sql(f"item_{position}") for position in range(1, size + 1)]


def _check_cost(size: int, *, candidates: int = 0, joined_rows: int = 0) -> None:
    factor = SHORT_LEVEL_FACTOR if size <= 3 else 1
    if candidates > factor * MAX_CANDIDATES or joined_rows > factor * MAX_JOINED_ROWS:
        raise TooLargeForJoins
