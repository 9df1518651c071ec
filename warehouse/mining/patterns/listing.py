"""Turns numbered itemsets into the rows that users see."""

from collections.abc import Iterable

from warehouse.engine.render import Name, Sql
from warehouse.errors import OptionError
from warehouse.mining.patterns.search import Search

ITEMSET_COLUMNS = ["items", "size", "count", "support", "value", "items_text"]


def select_itemsets(search: Search, itemsets: Name) -> Name:
    """The itemsets that meet the options, with their `grp`, `baskets`, and perhaps `value`."""
    options = search.baskets.layout.options
    selected = search.view("selected_itemsets", itemsets=itemsets, options=options)
    if not options.value:
        return selected
    baskets = search.sql("itemset_baskets", itemsets=selected)
    return search.step("itemset_values", itemsets=selected, itemset_baskets=baskets, options=options)


def itemset_rows(search: Search, itemsets: Name, *, top: int | None = None, rank_by: str = "count") -> Sql:
    options = search.baskets.layout.options
    return search.sql("itemsets", itemsets=itemsets, options=options, top=top, rank_by=Name(rank_by))


def check_group_names(by: Iterable[str], result_columns: Iterable[str]) -> None:
    for column in {column.lower() for column in by} & set(result_columns):
        raise OptionError("by", f'the result has its own column "{column}". Rename yours in a SELECT.')
