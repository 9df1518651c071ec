"""Decides which of a table's numbers are measures, and how each is aggregated."""

from warehouse.engine.names import free_name
from warehouse.engine.render import Sql, compose
from warehouse.engine.session import Session
from warehouse.scaffold.init import words
from warehouse.scaffold.init.draft import CHECK
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.tables import Profile


def aggregate_of(number: Profile, *, is_dated: bool = True) -> str:
    name = number.name
    if name in words.BALANCE:
        return "last" if is_dated else "sum"
    is_price = name in words.PRICE and name not in words.AMOUNT
    return "avg" if is_price or name in words.RATE or name in words.PERCENT or _is_share(number) else "sum"


def add_measures(db: Session, fact: Fact, *, is_dated: bool) -> None:
    """Also finds the quantity and the amount. A source with only quantities and prices gets a derived amount."""
    numbers = [each for each in fact.table.numbers if each.name not in fact.omit]
    for each in numbers:
        fact.measures.set(each.name, aggregate_of(each, is_dated=is_dated))
        if each.may_be_code:
            fact.measures.mark(each.name, "it is summed as a count. If it is a code, remove this line.")
    others = [each for each in numbers if each.name not in words.DISCOUNT and each.name not in words.CHARGE]
    quantity = next((each for each in others if each.name in words.QUANTITY), None)
    price = next((each for each in others if each.name in words.PRICE), None)
    amounts = [each for each in others if each.name in words.AMOUNT and each.name not in words.COST]
    fact.quantity = quantity.name if quantity else None
    fact.amount = next((each.name for each in amounts if each is not quantity and aggregate_of(each) == "sum"), None)
    if not fact.amount and price:
        fact.amount = _derive_amount(db, fact, quantity, price) if quantity else price.name
        fact.measures.set(fact.amount, "sum")


def _is_share(number: Profile) -> bool:
    return number.name in words.DISCOUNT and number.minimum >= 0 and 0 < number.maximum <= 1


def less_discount(db: Session, fact: Fact, sql: Sql) -> tuple[Sql, str, list[Profile], int]:
    """A line's amount after its discount. Also what that assumes, the factors that it adds, and any more digits."""
    table, doubt, factors, more_digits = fact.table, "", [], 0
    discounts = [each for each in table.profiles.values() if each.name in words.DISCOUNT and each.name not in fact.omit]
    for discount in [each for each in discounts if not each.is_identifier][:1]:
        given = compose("coalesce({}, 0)", quote_if_needed(db, discount.name))
        if discount.is_number and discount.name in words.LINE_FIELD:
            sql, doubt = compose("{} - {}", sql, given), f"{doubt}, and {discount.name} an amount off the line"
        elif discount.is_number and discount.name in words.PERCENT and discount.maximum > 1:
            sql, more_digits = compose("{} * (100 - {}) * 0.01", sql, given), 2
            factors.append(discount)
        elif discount.is_number and _is_share(discount):
            sql, doubt = compose("{} * (1 - {})", sql, given), f"{doubt}, and {discount.name} a share of it"
            factors.append(discount)
            fact.checks.set(discount.name, {"range": {discount.name: {"max": 1}}}, "The amount takes it for a share.")
        else:
            doubt += f", and leaves {discount.name} out"
    return sql, doubt, factors, more_digits


def _derive_amount(db: Session, fact: Fact, quantity: Profile, price: Profile) -> str:
    table, listed = fact.table, compose("{} * {}", *(quote_if_needed(db, each.name) for each in (quantity, price)))
    sql, doubt, factors, more_digits = less_discount(db, fact, listed)
    doubt = f"it takes {price.name} to be the price of one unit{doubt}"
    scales = [each.column.scale for each in (quantity, price, *factors)]
    scale = sum(each or 0 for each in scales) + more_digits
    kind = "double" if None in scales or scale > 18 else f"decimal({18 if scale <= 6 else 38},{scale})"
    name = free_name("amount", table.profiles)
    table.columns.set(name, {"type": kind, "sql": sql.text}, f"{CHECK}{doubt}.")
    return name
