"""Finds the numbers that a flat file repeats on each line of an order, such as freight, and gives them a fact."""

from dataclasses import replace

from warehouse.engine.names import free_name
from warehouse.engine.render import compose
from warehouse.engine.session import Session
from warehouse.project.star import DATE
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dependencies import Dependency, functional_dependencies
from warehouse.scaffold.init.draft import Entry
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.measures import aggregate_of


def find_order_totals(db: Session, lines: Fact) -> None:
    """Finds the repeated numbers, and omits from the lines those that are certainly the whole order's.

    The data alone cannot tell an order's freight from a fare that each passenger pays.
    """
    assert lines.basket
    table, basket = lines.table, lines.basket
    is_certain = {each.name: True for each in table.numbers if each.name in table.order_fields}
    numbers = [each.name for each in table.numbers if aggregate_of(each) == "sum" and each.name not in words.QUANTITY]
    numbers = [name for name in numbers if name not in is_certain and table.has_no_nulls(basket)]
    for scope in _scopes(lines):
        for name, found in _dependencies(db, lines, scope, numbers).items():
            is_named = name in words.CHARGE or name.startswith((f"{words.stem(basket)}_", "grand_total"))
            if found.proven or (is_named and found.lossless):
                is_certain[name] = is_named and found.varies
        if is_certain:
            lines.repeated, lines.repeated_within = list(is_certain), scope
            lines.omit += [name for name in is_certain if is_certain[name]]
            return


def _scopes(lines: Fact) -> list[list[str]]:
    """What may tell orders of one number apart. The customer comes last, as several may share a booking and its fee."""
    scope = [name for name in lines.basket_scope if lines.reuse_shown_by and lines.has_no_nulls(name)]
    places = [name for name in scope if name in (DATE, *lines.outlets())]
    return [places] if places == scope else [places, scope]


def _dependencies(db: Session, lines: Fact, scope: list[str], columns: list[str]) -> dict[str, Dependency]:
    return functional_dependencies(db, lines.table, str(lines.basket), columns, scope=[*map(lines.in_source, scope)])


def fact_of_orders(db: Session, lines: Fact, taken: set[str]) -> Fact:
    assert lines.basket
    table, basket = lines.table, lines.basket
    noun = words.stem(basket) if words.stem(basket) in words.EVENT else "order"
    if table.order and lines.name == f"{noun}s":
        lines.name = free_name(f"{noun}_lines", taken)
    taken = {*taken, lines.name}
    name = free_name(f"{noun}s" if f"{noun}s" not in taken else f"{noun}_totals", taken)
    for column in lines.repeated:
        if column not in lines.omit:
            doubt = f"all lines with one {basket} have the same. If it is for them together, add it up in {name}."
            lines.measures.mark(column, doubt)

    kept = [basket, *lines.repeated, *_fixed_columns(db, lines)]
    origins = {column: (table, column) for column in kept}
    time = lines.time if lines.time in kept else None
    scope = [each for each in (time, *lines.outlets(), *lines.repeated_within) if each in kept]
    scope = [each for each in dict.fromkeys(scope) if table.has_no_nulls(each)]
    if not time and DATE in lines.basket_scope and lines.has_no_nulls(DATE):  # each line has its own time of day
        time = _derive_day(db, lines, f"{noun}_day")
        kept, scope = [*kept, time], [time, *scope]
    return Fact(
        name,
        table,
        table.transform or table.name,
        time,
        {name: replace(role, comment="") for name, role in lines.roles.items() if role.column in kept},
        grain=[basket, *scope],  # later files may reuse its numbers
        omit=[name for name in table.columns.settings if name not in kept],
        measures=Entry({name: aggregate_of(table.profiles[name], is_dated=bool(time)) for name in lines.repeated}),
        origins=origins,
        is_of_baskets=True,
        comment=f"One row per {noun}, so that what belongs to a whole one is counted once.",
    )


def _fixed_columns(db: Session, lines: Fact) -> list[str]:
    """The order's own columns. Lines that disagree about one stop the run, so agreement so far is too little."""
    table = lines.table
    expected = {lines.time, *table.order_fields, *(role.column for role in lines.roles_like(words.CUSTOMER))}
    expected |= {*lines.outlets(), *(column for column, each in table.profiles.items() if each.is_currency)}
    others = [each for each in table.profiles if each not in (lines.basket, *lines.omit, *lines.measures.settings)]
    dependencies = _dependencies(db, lines, lines.repeated_within, others).items()
    return [column for column, each in dependencies if each.proven or (each.lossless and column in expected)]


def _derive_day(db: Session, lines: Fact, name: str) -> str:
    name = free_name(name, lines.table.columns.settings)
    day = compose("cast({} as date)", quote_if_needed(db, str(lines.time)))
    lines.table.columns.set(name, {"type": "date", "sql": day.text})
    return name
