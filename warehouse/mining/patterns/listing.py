"""From numbered itemsets to the rows that users see."""

from collections.abc import Iterable

from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import OptionError
from warehouse.mining.patterns.query import Query

ITEMSET_COLUMNS = ["items", "size", "count", "support", "value", "items_text"]


def chosen(query: Query, sets: Name) -> Name:
    """The itemsets that meet the options, with their `grp`, `total`, and perhaps `value`."""
    db, options = query.baskets.db, query.baskets.layout.options
    rows = db.view("chosen_itemsets", query.sql("chosen", sets=sets, options=options))
    if not options.value:
        return rows
    return query.step("valued", sets=rows, cover=query.sql("cover", sets=rows), options=options)


def named(query: Query, sets: Name | Sql) -> Sql:
    """A query for the id, sorted `items` and `text` of each itemset."""
    return query.sql("named", sets=sets)


def listed(query: Query, sets: Name, *, top: int | None = None, rank_by: str = "count") -> Sql:
    options = query.baskets.layout.options
    return query.sql("itemsets", sets=sets, named=named(query, sets), options=options, top=top, rank_by=Name(rank_by))


def check_groups(by: Iterable[str], taken: Iterable[str]) -> None:
    for column in {column.lower() for column in by} & set(taken):
        raise OptionError("by", f'the result has its own column "{column}". Rename yours in a SELECT.')


def is_empty(query: Query, rows: Name) -> bool:
    return not query.baskets.db.rows(compose("select 1 from {} limit 1", rows))
