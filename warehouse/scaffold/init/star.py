"""Decides which tables are facts, and drafts the star around them."""

from warehouse.engine.names import free_name
from warehouse.engine.session import Session
from warehouse.project.sources import FILE_DATE
from warehouse.project.star import DATE
from warehouse.scaffold.init import grains, words
from warehouse.scaffold.init.currencies import guard_currencies
from warehouse.scaffold.init.dependencies import embedded_dimensions
from warehouse.scaffold.init.dimensions import Dimensions, DraftDimension, Role
from warehouse.scaffold.init.draft import Draft
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.measures import add_measures
from warehouse.scaffold.init.order_totals import fact_of_orders, find_order_totals
from warehouse.scaffold.init.prices import add_listed_prices
from warehouse.scaffold.init.sources import declare_overlap
from warehouse.scaffold.init.tables import Table
from warehouse.scaffold.init.transforms import with_header


def draft_star(db: Session, tables: list[Table], draft: Draft) -> list[Fact]:
    parents = {each.parent for table in tables for each in table.references.values()}
    calendars = [table for table in tables if table.is_calendar]
    calendars = calendars if len(calendars) < len(tables) else []
    tables = [table for table in tables if table in parents or table not in calendars]
    headers = {
        table: header
        for table in tables
        if not (table.is_entity and table in parents) and (header := _header_of(table))
    }
    others = [table for table in tables if table not in (*headers, *headers.values()) and not table.is_event]
    lookups = [table for table in others if table in parents or _looks_like_lookup(table)]
    if len(lookups) == len(tables):
        lookups.remove(max(tables, key=lambda table: (table not in parents, table.count)))
    dimensions = Dimensions(db, draft.dimensions)
    price_lists: dict[Table, DraftDimension] = {}  # by the table of the items that they price
    for table in sorted(lookups, key=lambda table: table not in parents):
        if table.is_price_list and (own_key := table.references.pop(str(table.key), None)):
            price_lists[own_key.parent] = dimensions.of_lookup(table, lookups)
        dimensions.of_lookup(table, lookups, "" if table in parents else "Nothing refers to this one.")

    own = {table: _fact(db, table, dimensions, lookups, headers.get(table)) for table in tables if table not in lookups}
    facts: list[Fact] = []
    for table, fact in sorted(own.items(), key=lambda pair: -pair[0].count):
        facts.append(with_header(db, fact, own[headers[table]], draft) if table in headers else fact)
        add_listed_prices(db, facts[-1], price_lists, draft)
        if fact.repeated:
            taken = {*(each.name for each in tables), *(each.name for each in facts)} - {table.name}
            facts.append(fact_of_orders(db, fact, taken))
    for table in calendars:
        if table not in parents:
            _add_calendar(table, facts, dimensions, draft)
    dimensions.shorten_prefixes([fact.roles for fact in facts])
    for fact in facts:
        guard_currencies(fact)
        if not fact.is_of_baskets:
            _complete_source(db, fact)
        fact.add_to(db, draft)
    return facts


def _header_of(table: Table) -> Table | None:
    """The header table of a table of lines, as orders is of order_lines."""
    parents = [each.parent for each in table.references.values() if each.named and not each.parent.key_repeats]
    for parent in sorted(parents, key=lambda parent: (not parent.is_event, -parent.count)):
        is_dated = parent.time and parent.time not in words.SECONDARY_DATE
        is_dated = is_dated and not (parent.is_entity or parent.is_calendar)
        if parent.is_event or (is_dated and not table.time and table.count > parent.count):
            return parent
    return None


def _looks_like_lookup(table: Table) -> bool:
    if not table.key or table.key in table.references or table.is_price_list:
        return bool(table.key) and table.is_price_list
    is_dated = table.time is not None and table.time not in words.SECONDARY_DATE
    return not (is_dated and table.numbers) if table.is_entity else not (is_dated or table.numbers)


def _fact(db: Session, table: Table, dimensions: Dimensions, lookups: list[Table], header: Table | None) -> Fact:
    fact = Fact(table.name, table, table.transform or table.name, table.time, dimensions.roles_of(table, lookups))
    if basket := grains.find_basket(db, table, header):
        fact.basket = basket
        grains.find_line_numbers(db, table, basket)
    for found in embedded_dimensions(db, table, fact.basket):
        dimension, moved = dimensions.of_embedded(table, found)
        fact.roles[free_name(dimension.name, fact.roles)] = Role(found.key, dimension)
        fact.omit += moved
    for each in table.profiles.values():
        if each.is_calendar_date and each.name not in (fact.time, *fact.omit):
            name = "_".join(word for word in each.name.split("_") if word not in ("date", "at", "on", "timestamp"))
            fact.roles[free_name(name or DATE, {DATE, *fact.roles})] = Role(each.name, None)
    fact.grain = grains.find_grain(db, fact)
    if table.is_dated_by_name and table.numbers and not (fact.time or fact.grain or header or fact.basket):
        fact.time = FILE_DATE

    if fact.basket and not header:
        grains.find_basket_scope(db, fact)
        find_order_totals(db, fact)
    add_measures(db, fact, is_dated=bool(fact.time or header))
    fact.origins = {name: (table, name) for name in table.columns.settings if name not in fact.omit}
    return fact


def _add_calendar(table: Table, facts: list[Fact], dimensions: Dimensions, draft: Draft) -> None:
    """A file with a row for each day is a dimension of the facts' dates, if it adds to the built-in one."""
    daily_facts = [fact for fact in facts if fact.time in fact.origins and _type_of(fact, fact.time) == "date"]
    if all(name in words.DATE_PART or name == table.time for name in table.profiles):
        del draft.sources.settings[table.name]
        draft.notes.append(f"Left out {table.name}: it is a calendar, and core.dim_date has the same.")
        return
    table.key = table.time
    dimension = dimensions.of_lookup(table, [], "" if daily_facts else "Nothing refers to this one.")
    for fact in daily_facts:
        fact.roles[free_name(dimension.name, fact.roles)] = Role(str(fact.time), dimension)


def _type_of(fact: Fact, name: str) -> str:
    table, column = fact.origins[name]
    return table.profiles[column].column.type


def _complete_source(db: Session, fact: Fact) -> None:
    """A source takes its key and its day from a fact that reads it whole. Otherwise it must declare them."""
    entry, is_direct = fact.table.entry, fact.from_ == fact.table.name
    if fact.grain and (fact.omit or not is_direct) and "key" not in entry.settings:
        entry.set("key", list(fact.grain))
    if not is_direct and not fact.grain and fact.table.time:
        entry.set("day", fact.table.time)
    if not fact.grain and fact.time != FILE_DATE:
        declare_overlap(db, fact.table, fact.basket)
        grains.guard_repeated_lines(db, fact)
