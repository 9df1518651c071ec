"""Decides which of a table's numbers are measures, and how each is aggregated."""

from typing import NamedTuple

from warehouse.engine.names import free_name
from warehouse.engine.render import compose
from warehouse.engine.session import Session
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dependencies import functional_dependencies
from warehouse.scaffold.init.draft import CHECK
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.tables import Profile, Table


class SalesColumns(NamedTuple):
    """The columns that hold a line's quantity and amount."""

    quantity: str | None
    amount: str | None


def aggregate_of(number: Profile) -> str:
    name = number.name
    if name in words.BALANCE:
        return "last"
    is_price = name in words.PRICE and name not in words.AMOUNT
    return "avg" if is_price or name in words.RATE or name in words.PERCENT or _is_share(number) else "sum"


def sales_columns(db: Session, table: Table, numbers: list[Profile]) -> SalesColumns:
    """Finds the quantity and amount. A source with only quantities and prices gets a derived amount."""
    others = [each for each in numbers if each.name not in words.DISCOUNT and each.name not in words.CHARGE]
    quantity = next((each for each in others if each.name in words.QUANTITY), None)
    price = next((each for each in others if each.name in words.PRICE), None)
    amounts = [each for each in others if each.name in words.AMOUNT and each.name not in words.COST]
    amount = next((each.name for each in amounts if each is not quantity and aggregate_of(each) == "sum"), None)
    if not amount and price:
        amount = _derive_amount(db, table, quantity, price) if quantity else price.name
    return SalesColumns(quantity.name if quantity else None, amount)


def repeated_numbers(db: Session, table: Table, basket: str) -> dict[str, bool]:
    """The numbers that are the same on all lines of a basket, and whether each is certainly a basket-level measure.

    The data alone cannot tell an order's freight from a fare that each passenger pays.
    """
    numbers = [each.name for each in table.numbers if aggregate_of(each) == "sum" and each.name not in words.QUANTITY]
    repeated = {}
    for name, found in functional_dependencies(
        db, table, basket, numbers if table.has_no_nulls(basket) else []
    ).items():
        is_named = name in words.CHARGE or name.startswith((f"{words.stem(basket)}_", "grand_total"))
        if found.proven or (is_named and found.lossless):
            repeated[name] = is_named and found.varies
    return repeated


def _is_share(number: Profile) -> bool:
    return number.name in words.DISCOUNT and 0 <= number.minimum <= number.maximum <= 1


def _derive_amount(db: Session, table: Table, quantity: Profile, price: Profile) -> str:
    factors = [quantity, price]
    sql = compose("{} * {}", quote_if_needed(db, quantity.name), quote_if_needed(db, price.name))
    warning, more_digits = f"it takes {price.name} to be the price of one unit", 0
    for discount in [each for each in table.numbers if each.name in words.DISCOUNT][:1]:
        given = compose("coalesce({}, 0)", quote_if_needed(db, discount.name))
        if discount.name in words.PERCENT and discount.maximum > 1:
            sql, more_digits = compose("{} * (100 - {}) * 0.01", sql, given), 2
            factors.append(discount)
        elif _is_share(discount):
            sql, warning = compose("{} * (1 - {})", sql, given), f"{warning}, and {discount.name} a share of it"
            factors.append(discount)
        else:
            warning += f", and leaves {discount.name} out"
    scales = [each.column.scale for each in factors]
    scale = sum(each or 0 for each in scales) + more_digits
    kind = "double" if None in scales or scale > 18 else f"decimal({18 if scale <= 6 else 38},{scale})"
    name = free_name("amount", table.profiles)
    table.entry.settings["columns"].set(name, {"type": kind, "sql": sql.text}, f"{CHECK}{warning}.")
    return name
