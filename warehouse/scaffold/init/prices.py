"""Drafts revenue, cost and margin for lines whose prices are in the table of their items."""

from collections.abc import Mapping

from warehouse.engine.names import free_name
from warehouse.engine.render import Sql, compose
from warehouse.engine.session import Session
from warehouse.project.validate import VERSION_COLUMNS
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dimensions import DraftDimension, Role
from warehouse.scaffold.init.draft import CHECK, Draft
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.measures import less_discount
from warehouse.scaffold.init.tables import Table


def add_listed_prices(db: Session, fact: Fact, price_lists: Mapping[Table, DraftDimension], draft: Draft) -> None:
    """`price_lists` are those that stand apart from the table of their items."""
    candidates = [name for name, role in fact.roles.items() if name in words.ITEM and role.dimension]
    for role in [fact.roles[name] for name in candidates]:
        if role.dimension and (prices := price_lists.get(role.dimension.table)):
            candidates.insert(0, free_name(prices.name, fact.roles))
            fact.roles[candidates[0]] = Role(role.column, prices)
    for name in candidates if fact.quantity else ():
        if _add_measures(db, fact, name, draft):
            return


def _add_measures(db: Session, fact: Fact, role: str, draft: Draft) -> bool:
    dimension = fact.roles[role].dimension
    assert dimension
    items = dimension.table
    numbers = [each.name for each in items.numbers]
    price = next((each for each in numbers if each in words.PRICE and each not in words.UNIT_COST), None)
    cost = next((each for each in numbers if each in words.UNIT_COST), None)
    has_own_cost = any(each in words.UNIT_COST for each in fact.measures.settings)
    price, cost = None if fact.amount else price, None if has_own_cost or not (price or fact.amount) else cost
    used = list(filter(None, [price, cost]))
    if not used or items is fact.table or items.key != dimension.key:
        return False
    if not _keep_past_values(db, fact, dimension, used, draft):
        return False
    currencies = [each for each in items.profiles.values() if each.is_currency and each.minimum != each.maximum]

    def add(wanted: str, sql: Sql, column: str, doubt: str) -> str:
        name = free_name(wanted, [*fact.origins, *fact.measures.settings])
        fact.measures.set(name, {"aggregate": "sum", "sql": sql.text}, f"{CHECK}{doubt}.")
        if not items.has_no_nulls(column):
            fact.measures.mark(name, f"some {items.name} have no {column}, so their lines are left out of it.")
        for currency in (fact.column_in_view(role, each.name) for each in currencies[:1]):
            fact.measures.mark(name, f"it is in several currencies, so add it up only by {currency}.")
        return name

    if price:
        sql, doubt, *_ = less_discount(db, fact, _times_quantity(db, fact, role, price))
        fact.amount = add("revenue", sql, price, f"it takes {price} to be the price at which a unit was sold{doubt}")
    if cost:
        spent = add("cost", _times_quantity(db, fact, role, cost), cost, f"it takes {cost} to be that of one unit")
        _add_margin(db, fact, spent)
    if price and currencies:
        fact.amount = None  # so that no model adds it up
    return True


def _add_margin(db: Session, fact: Fact, cost: str) -> None:
    """Profit is taken line by line, so a line without a cost does not count as pure gain."""
    profit = free_name("profit", [*fact.origins, *fact.measures.settings])
    earned, spent, gained = (quote_if_needed(db, name) for name in (str(fact.amount), cost, profit))
    fact.measures.set(profit, {"aggregate": "sum", "sql": compose("{} - {}", earned, spent).text})
    formula = compose("{0} / ({0} + {1})", gained, spent).text
    fact.measures.set(free_name("margin", fact.measures.settings), {"formula": formula}, "Of the lines with a cost.")


def _keep_past_values(db: Session, fact: Fact, dimension: DraftDimension, columns: list[str], draft: Draft) -> bool:
    """Sees to it that a new price leaves earlier sales as they are. Returns whether that can be done."""
    entry, items = draft.dimensions.settings[dimension.name], dimension.table
    if fact.time and entry.settings.get("history"):
        return True
    if items.key_repeats:
        return False
    if fact.time and not items.profiles.keys() & {*VERSION_COLUMNS}:
        entry.set("history", columns, "A new value holds from the date in its file's name, or else from its load.")
        return True
    if items.files > 1 and items.varies(db, [dimension.key], columns):
        return False
    items.entry.set("key", [dimension.key])
    items.entry.set("immutable", columns, "A new value would change past amounts, so it stops the run.")
    return True


def _times_quantity(db: Session, fact: Fact, role: str, attribute: str) -> Sql:
    factors = str(fact.quantity), fact.column_in_view(role, attribute)
    return compose("{} * {}", *(quote_if_needed(db, each) for each in factors))
