"""Drafts revenue, cost and margin for lines whose prices are in the table of their items."""

from warehouse.engine.names import free_name
from warehouse.engine.render import Sql, compose
from warehouse.engine.session import Session
from warehouse.project.validate import VERSION_COLUMNS
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dimensions import DraftDimension
from warehouse.scaffold.init.draft import CHECK, Draft
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.measures import less_discount

UNIT_COST = words.NamePattern("cost|cogs|einkaufspreis", "(?:purchase|buy|buying|wholesale)_price")


def add_listed_prices(db: Session, fact: Fact, draft: Draft) -> None:
    for name, role in fact.roles.items():
        dimension = role.dimension
        if not (fact.quantity and dimension and name in words.ITEM) or dimension.table is fact.table:
            continue
        numbers = [each.name for each in dimension.table.numbers]
        cost = next((each for each in numbers if each in UNIT_COST), None)
        price = next((each for each in numbers if each in words.PRICE and each not in UNIT_COST), None)
        has_own_cost = any(each in UNIT_COST for each in fact.measures.settings)
        price, cost = None if fact.amount else price, None if has_own_cost or not (price or fact.amount) else cost
        used = list(filter(None, [price, cost]))
        if not (used and dimension.table.key == dimension.key and _keep_past_values(db, fact, dimension, used, draft)):
            continue
        if price:
            sql, doubt, *_ = less_discount(db, fact, _times_quantity(db, fact, name, price))
            fact.amount = _add(
                fact, "revenue", sql, f"it takes {price} to be the price at which a unit was sold{doubt}"
            )
        if cost:
            spent = _add(fact, "cost", _times_quantity(db, fact, name, cost), f"it takes {cost} to be that of one unit")
            formula = compose("({0} - {1}) / {0}", quote_if_needed(db, str(fact.amount)), quote_if_needed(db, spent))
            fact.measures.set(free_name("margin", fact.measures.settings), {"formula": formula.text})
        return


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


def _add(fact: Fact, wanted: str, sql: Sql, doubt: str) -> str:
    name = free_name(wanted, [*fact.origins, *fact.measures.settings])
    fact.measures.set(name, {"aggregate": "sum", "sql": sql.text}, f"{CHECK}{doubt}.")
    return name
