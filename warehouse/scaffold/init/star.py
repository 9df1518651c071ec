"""Decides which tables are facts, and drafts the star around them."""

from dataclasses import dataclass, field, replace

from warehouse.engine.names import free_name
from warehouse.engine.render import render
from warehouse.engine.session import Session
from warehouse.errors import counted
from warehouse.project.sources import FILE_DATE
from warehouse.project.star import DATE
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dependencies import embedded_dimensions, functional_dependencies
from warehouse.scaffold.init.dimensions import Dimensions, Role, role_entry
from warehouse.scaffold.init.draft import CHECK, Draft, Entry
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.keys import is_own_id
from warehouse.scaffold.init.measures import SalesColumns, aggregate_of, repeated_numbers, sales_columns
from warehouse.scaffold.init.tables import Profile, Table


@dataclass
class Fact:
    """A drafted fact."""

    name: str
    table: Table
    from_: str
    time: str | None
    roles: dict[str, Role]
    basket: str | None = None  # the order or receipt that several rows belong to
    grain: list[str] = field(default_factory=list)
    omit: list[str] = field(default_factory=list)
    measures: Entry = field(default_factory=Entry)
    sales_columns: SalesColumns = field(default=SalesColumns(None, None))
    origins: dict[str, tuple[Table, str]] = field(default_factory=dict)  # where each of its columns comes from
    repeated: dict[str, bool] = field(default_factory=dict)  # as `repeated_numbers` gives them
    comment: str = ""

    def entry(self) -> Entry:
        entry = Entry({"from": self.from_, "grain": self.grain, "time": self.time})
        entry.settings |= {"dimensions": role_entry(self.roles), "measures": self.measures, "omit": self.omit}
        return entry


def draft_star(db: Session, tables: list[Table], draft: Draft) -> list[Fact]:
    parents = {each.parent for table in tables for each in table.references.values()}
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
    for table in sorted(lookups, key=lambda table: table not in parents):
        dimensions.of_lookup(table, lookups, "" if table in parents else "Nothing refers to this one.")

    own = {table: _fact(db, table, dimensions, lookups, headers.get(table)) for table in tables if table not in lookups}
    facts: list[Fact] = []
    for table, fact in sorted(own.items(), key=lambda pair: -pair[0].count):
        facts.append(_joined(db, fact, own[headers[table]], draft) if table in headers else fact)
        if fact.repeated:
            facts.append(_basket_fact(db, fact, [*(each.name for each in tables), *(each.name for each in facts)]))
        if fact.grain and (fact.omit or table in headers) and "key" not in table.entry.settings:
            table.entry.set("key", list(fact.grain))
    for fact in facts:
        draft.facts.set(fact.name, fact.entry(), fact.comment)
    return facts


def _header_of(table: Table) -> Table | None:
    """The header table of a table of lines, as orders is of order_lines."""
    parents = [each.parent for each in table.references.values() if each.named and not each.parent.key_repeats]
    for parent in sorted(parents, key=lambda parent: (not parent.is_event, -parent.count)):
        is_dated = parent.time and parent.time not in words.SECONDARY_DATE and not parent.is_entity
        if parent.is_event or (is_dated and not table.time and table.count > parent.count):
            return parent
    return None


def _looks_like_lookup(table: Table) -> bool:
    if not table.key or table.key in table.references:
        return False
    is_dated = table.time is not None and table.time not in words.SECONDARY_DATE
    return not (is_dated and table.numbers) if table.is_entity else not (is_dated or table.numbers)


def _fact(db: Session, table: Table, dimensions: Dimensions, lookups: list[Table], header: Table | None) -> Fact:
    fact = Fact(table.name, table, table.name, table.time, dimensions.roles_of(table, lookups))
    fact.basket = _basket(db, table, header)
    for found in embedded_dimensions(db, table, fact.basket):
        dimension, moved = dimensions.of_embedded(table, found)
        fact.roles[free_name(dimension.name, fact.roles)] = Role(found.key, dimension)
        fact.omit += moved
    for each in table.profiles.values():
        if each.is_calendar_date and each.name not in (fact.time, *fact.omit):
            name = "_".join(word for word in each.name.split("_") if word not in ("date", "at", "on", "timestamp"))
            fact.roles[free_name(name or DATE, {DATE, *fact.roles})] = Role(each.name, None)
    fact.grain = _grain(db, fact)
    if table.is_dated_by_name and table.numbers and not (fact.time or fact.grain or header or fact.basket):
        fact.time = FILE_DATE

    if fact.basket and not header:
        fact.repeated = repeated_numbers(db, table, fact.basket)
        fact.omit += [name for name, is_certain in fact.repeated.items() if is_certain]
    numbers = [each for each in table.numbers if each.name not in fact.omit]
    fact.sales_columns = sales_columns(db, table, numbers)
    fact.measures = _measures(numbers, dated=bool(fact.time or header))
    if fact.sales_columns.amount:
        fact.measures.set(fact.sales_columns.amount, "sum")
    fact.origins = {name: (table, name) for name in table.entry.settings["columns"].settings if name not in fact.omit}
    return fact


def _measures(numbers: list[Profile], *, dated: bool) -> Entry:
    aggregates = {each.name: aggregate_of(each) for each in numbers}
    return Entry({name: "sum" if each == "last" and not dated else each for name, each in aggregates.items()})


def _basket(db: Session, table: Table, header: Table | None) -> str | None:
    if header:
        return next(name for name, each in table.references.items() if each.parent is header)
    for name, each in table.profiles.items():
        noun = words.last_word(words.stem(name))
        is_named = noun in words.EVENT and (each.is_identifier or name == words.singular(noun))
        is_candidate = is_named and each.can_be_key and name != table.key and each.distinct > 1
        if is_candidate and (each.distinct * table.files < table.count / 2 or table.repeats(db, [name], per_file=True)):
            return name
    return None


def _grain(db: Session, fact: Fact) -> list[str]:
    """Columns that identify a row, by their meaning as well as in the data.

    A later row replaces one of the same grain, so columns that only happen to be unique would lose rows.
    """
    table, candidates = fact.table, []
    is_linked = any(role.column == table.key for role in fact.roles.values())
    if table.key and not is_linked and (is_own_id(table, table.key) or words.stem(table.key) in words.EVENT):
        candidates.append([table.key])
    if fact.basket:
        lines = [each.name for each in table.profiles.values() if each.is_line_number and each.can_be_key]
        items = [role.column for name, role in fact.roles.items() if name in words.ITEM and role.dimension]
        candidates += [[fact.basket, name] for name in (lines or items)[:1]]
    if not fact.time and not table.numbers and not fact.basket and table.references:  # it only links other tables
        candidates.append(list(table.references))
    return next((each for each in candidates if all(map(table.has_no_nulls, each)) and not table.repeats(db, each)), [])


def _joined(db: Session, lines: Fact, header: Fact, draft: Draft) -> Fact:
    """The fact of lines, joined to its header's dates and references. The header's measures stay in its own fact."""
    assert header.table.key and lines.basket
    comment = "Keeps the join to its lines from repeating any."
    if changed := header.table.repeats(db, [header.table.key]):
        comment = f"{CHECK}files disagree on {counted(changed, 'key')}. The later file's row is taken."
    header.table.entry.set("key", [header.table.key], comment)
    header.grain = [header.table.key]
    header.comment = f"One row per {header.table.noun}, so that what belongs to a whole one is counted once."
    names: dict[str, str] = {}
    for name in header.origins:
        if name != header.table.key and name not in header.measures.settings:
            is_taken = name in lines.origins or name in lines.omit
            wanted = f"{header.table.noun}_{name}" if is_taken else name
            names[name] = free_name(wanted, {*lines.origins, *lines.omit, *names.values()})
    names[header.table.key] = lines.basket
    roles = dict(lines.roles)
    for name, role in header.roles.items():
        free = free_name(f"{header.table.noun}_{name}" if name in roles else name, roles)
        roles[free] = replace(role, column=names[role.column], comment="")
    time = lines.time
    if header.time and (not time or time in words.SECONDARY_DATE):
        time = names[header.time]
    added = {old: new for old, new in names.items() if old != header.table.key}
    transform = free_name(f"{lines.name}_with_{header.name}", draft.sources.settings)
    query = render(
        "scaffold/lines_with_header",
        lines=quote_if_needed(db, lines.name),
        header=quote_if_needed(db, header.name),
        columns=[(quote_if_needed(db, old), quote_if_needed(db, new)) for old, new in added.items()],
        reference=quote_if_needed(db, lines.basket),
        key=quote_if_needed(db, header.table.key),
        own=[quote_if_needed(db, name) for name in lines.origins],
    )
    draft.queries[f"etl/{transform}.sql"] = query.text
    origins = lines.origins | {new: (header.table, old) for old, new in added.items()}
    return replace(lines, from_=transform, time=time, roles=roles, omit=[], origins=origins)


def _basket_fact(db: Session, lines: Fact, taken: list[str]) -> Fact:
    """A fact for the numbers that a flat file repeats on every line of an order."""
    assert lines.basket
    table, basket, noun = lines.table, lines.basket, words.stem(lines.basket)
    others = [name for name in table.profiles if name not in (basket, *lines.omit, *lines.measures.settings)]
    fixed = [name for name, each in functional_dependencies(db, table, basket, others).items() if each.lossless]
    kept = [basket, *lines.repeated, *fixed]
    name = free_name(f"{noun}s" if f"{noun}s" not in taken else f"{noun}_totals", taken)
    for column in lines.repeated.keys() - lines.omit:
        warning = f"{CHECK}all lines with one {basket} have the same. If it is for them together, add it up in {name}."
        lines.measures.set(column, "sum", warning)
    return Fact(
        name,
        table,
        table.name,
        lines.time if lines.time in kept else None,
        {name: replace(role, comment="") for name, role in lines.roles.items() if role.column in kept},
        grain=[basket],
        omit=[name for name in table.entry.settings["columns"].settings if name not in kept],
        measures=Entry(dict.fromkeys(lines.repeated, "sum")),
        comment=f"All lines with one {basket} repeat its {' and '.join(lines.repeated)}. Here each is counted once.",
    )
