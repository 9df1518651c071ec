"""Finds a fact's basket and grain.

A later row replaces one of the same grain, and identical ones count once. So columns that only happen to be unique
would lose rows, and a grain is drafted only from what the columns mean.
"""

from dataclasses import replace
from itertools import compress

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.project.star import DATE
from warehouse.scaffold.init import words
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.keys import is_own_id
from warehouse.scaffold.init.sources import overlaps_in
from warehouse.scaffold.init.tables import Table

MIN_SINGLE_LINE_ORDERS = 200  # with fewer, it may be chance that no order has a second line
MIN_NUMBERED_BASKETS = 5  # baskets of several lines that show a column to be the line number


def find_basket(db: Session, table: Table, header: Table | None) -> str | None:
    """The column that names the order or receipt of a line."""
    if table.order:
        return table.order
    if header:
        return next(name for name, each in table.references.items() if each.parent is header)
    has_items = any(words.last_word(words.stem(name).removesuffix("_name")) in words.ITEM for name in table.profiles)
    holds_lines = any(each.is_line_number for each in table.profiles.values())
    holds_lines = holds_lines or (has_items and table.count < MIN_SINGLE_LINE_ORDERS)
    for name, each in table.profiles.items():
        noun = words.last_word(words.stem(name))
        is_named = noun in words.EVENT and (each.is_identifier or name == words.singular(noun))
        if not (is_named and each.can_be_key and each.distinct > 1) or each.is_line_number:
            continue
        if name == table.key:
            if holds_lines:
                return name
        elif each.distinct * table.files < table.count / 2 or not table.is_unique(db, [name, "_file"]):
            return name
    return None


def find_basket_scope(db: Session, fact: Fact) -> None:
    """Finds the columns that tell baskets of one number apart, as numbers may restart by the day, file or store.

    One customer's order may span days and stores. So a number is reused if its customers differ, or if it lacks
    a customer and spans what no customer's order does.
    """
    table, places = fact.table, fact.outlets()
    customers = [role.column for role in fact.roles_like(words.CUSTOMER) if role.column in table.profiles][:1]
    if table.time and table.time == fact.time and table.time not in words.SECONDARY_DATE:
        places.append(DATE)
    if not (parts := [*customers, *places]):
        return
    query = render(
        "scaffold/varies_in_basket",
        rows=table.rows,
        basket=fact.basket,
        parts=[*map(fact.in_source, parts)],
        customer=Name(*customers) if customers else None,
        anonymous=words.ANONYMOUS_CUSTOMER,
    )
    found = {has_customer: {*compress(parts, flags)} for has_customer, *flags in db.rows(query)}
    with_customer, without = found.get(True, set()), found.get(False, set())
    varying = [name for name in parts if name in with_customer | without]
    if {*customers} & {*varying} or without - with_customer:
        fact.basket_scope, fact.reuse_shown_by = parts, varying
    elif "immutable" not in table.entry.settings:  # which would stop a later file that reuses numbers
        fact.basket_scope = [name for name in places if name not in varying and fact.has_no_nulls(name)]


def find_line_numbers(db: Session, table: Table, basket: str) -> None:
    """Marks the numbers that count the lines of each basket, whatever they are called."""
    for each in table.numbers:
        if each.column.type == "integer" and each.minimum == 1 and each.name not in words.MEASURE:
            query = render("scaffold/counts_lines", rows=table.rows, basket=basket, column=each.name)
            counts_lines, baskets = db.rows(query)[0]
            if counts_lines and baskets >= MIN_NUMBERED_BASKETS:
                table.profiles[each.name] = replace(each, counts_lines=True)


def find_grain(db: Session, fact: Fact) -> list[str]:
    """An id or a line number, if its later reuse can be told from a correction. Or what overlapping files show."""
    table = fact.table
    named = [[table.key]] if table.key and _is_row_id(fact, table.key) else []
    lines = [each.name for each in table.profiles.values() if each.is_line_number]
    named += [[fact.basket, name] for name in lines[:1] if fact.basket]
    for grain in named:
        is_unique = all(map(table.has_no_nulls, grain)) and not table.repeats(db, grain, per_file=True)
        if is_unique and declare_immutable(db, fact, grain):
            return grain

    possible = [*named, *([fact.basket, role.column] for role in fact.roles_like(words.ITEM)[:1] if fact.basket)]
    if not fact.time and not table.numbers and not fact.basket and table.references:  # it only links other tables
        possible.append(list(table.references))
    if not possible or not overlaps_in(db, table):
        return []
    return next((each for each in possible if all(map(table.has_no_nulls, each)) and not table.repeats(db, each)), [])


def declare_immutable(db: Session, fact: Fact, key: list[str]) -> bool:
    """Has runs stop at a later row that has a known key, but another time, customer, item or store.

    False if it cannot. A store alone is too little to tell a correction by.
    """
    table = fact.table
    columns = [table.time] if table.time and table.time not in words.SECONDARY_DATE else []
    columns += [role.column for kind in (words.CUSTOMER, words.ITEM) for role in fact.roles_like(kind)]
    columns = [name for name in dict.fromkeys(columns) if name not in key]
    if columns:
        columns += [name for name in fact.outlets() if name not in (*key, *columns)]
    if not columns or (table.files > 1 and table.varies(db, key, columns)):
        return False
    comment = f"A later row with the same {' and '.join(key)} replaces the earlier. If these differ, the run stops."
    table.entry.set("immutable", columns, comment)
    return True


def guard_repeated_lines(db: Session, fact: Fact) -> None:
    """Without a grain, a line that a later file corrects would count twice. This drafts a check that stops the run."""
    table = fact.table
    items = [name for name, role in fact.roles.items() if name in words.ITEM and role.column in table.profiles]
    if not (fact.basket and items):
        return
    line = [fact.basket, fact.roles[items[0]].column, *([table.time] if table.time else []), *fact.outlets()]
    if table.files > 1 and "replace_by" not in table.entry.settings and table.varies(db, line, ["_file"]):
        return
    rows = compose("staging.{}", quote_if_needed(db, table.name))
    if fact.from_ == table.name:  # reading staging would store the rows twice
        rows = compose("core.{}", quote_if_needed(db, f"fact_{fact.name}"))
        keys = {role.column: f"{name}_key" for name, role in fact.roles.items() if role.dimension}
        line[1:] = [column if column == table.time else keys.get(column, column) for column in line[1:]]
    columns = [quote_if_needed(db, name) for name in line]
    query = compose("select {} from {} group by all having min(_file) < max(_file)", columns, rows)
    comment = "A line that is in two files would count twice. If the later corrects it, give the fact a grain instead."
    fact.checks.set("lines_in_two_files", {"sql": query.text}, comment)


def _is_row_id(fact: Fact, column: str) -> bool:
    """`id`, or `order_id` in orders. A bare `code` or `no` may be a kind of row just as well."""
    if column == fact.basket or any(role.column == column for role in fact.roles.values()):
        return False
    stem = words.stem(column)
    return stem in words.EVENT or (is_own_id(fact.table, column) and bool(stem or column.endswith("id")))
