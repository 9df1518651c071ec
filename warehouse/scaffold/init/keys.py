"""Finds each table's primary key, and the foreign keys that refer to it."""

from collections.abc import Iterable

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.scaffold.init import words
from warehouse.scaffold.init.tables import Profile, Reference, Table

UNRELATED, SIMILAR, SAME_AS_KEY, NAMES_TABLE = range(4)  # how well a column's name matches a table


def find_key(db: Session, table: Table, tables: list[Table]) -> None:
    """Sets `table.key` to the likeliest column that is unique in each file, or nearly so if named after the table."""
    first = next(iter(table.profiles))
    elsewhere = {name for other in tables if other is not table for name in other.profiles}

    for name in (name for name in table.profiles if table.is_price_list and name in elsewhere and name in words.ITEM):
        dates = [date for date, each in table.profiles.items() if each.is_calendar_date and date in words.CHANGE_DATE]
        if (
            words.is_identifier(name)
            and table.has_no_nulls(name)
            and not table.repeats(db, [name, dates[0]], per_file=True)
        ):
            table.key, table.key_repeats = name, table.repeats(db, [name], per_file=True)
            return

    def key_evidence(column: Profile) -> tuple[bool, ...]:
        is_text = column.column.type == "text"
        is_shared = is_text and column.name in elsewhere and not table.time
        return is_own_id(table, column.name), column.is_identifier, is_shared, is_text and column.name == first

    candidates = [
        each
        for each in table.profiles.values()
        if each.can_be_key and table.has_no_nulls(each.name) and any(key_evidence(each)) and not _is_row_number(each)
        if each.distinct * table.files >= table.count / 2
    ]
    for each in sorted(candidates, key=key_evidence, reverse=True):
        repeats = table.repeats(db, [each.name], per_file=True)
        is_lookup_with_duplicates = is_own_id(table, each.name) and not table.is_event and repeats <= each.distinct / 4
        if (not repeats or is_lookup_with_duplicates) and not _ids_restart(db, table, each.name):
            table.key, table.key_repeats = each.name, repeats
            return


def is_own_id(table: Table, column: str) -> bool:
    """Whether a column is named as this table's own identifier: `id`, or `order_id` in orders."""
    stem = words.stem(column)
    if stem == column and (column in words.MEASURE or column != words.singular(column)):  # `sales` says how many
        return False
    return stem in ("", table.noun, table.name) or table.noun.endswith(f"_{stem}")


def find_references(db: Session, tables: list[Table]) -> None:
    """Links each column to the likeliest of the tables whose keys hold its values."""
    for table in tables:
        table.references = {}
    candidates = {
        (table, column.name): name_matches
        for table in tables
        for column in table.profiles.values()
        if column.can_be_key and (name_matches := _candidates(table, column, tables))
    }
    if not candidates:
        return
    parents = list(dict.fromkeys(parent for name_matches in candidates.values() for parent in name_matches))
    columns, keys = [(table.rows, name) for table, name in candidates], [(each.rows, each.key) for each in parents]
    query = render("scaffold/key_overlap", columns=columns, keys=keys)
    overlaps = {(number, parents[parent]): counts for number, parent, *counts in db.rows(query)}
    for number, ((table, name), name_matches) in enumerate(candidates.items()):
        for parent, name_match in name_matches.items():
            if not (counts := overlaps.get((number, parent))):
                continue
            values, found, key_count = counts
            if name_match >= SAME_AS_KEY:
                needed = 0.9 * values if name == table.key else min(values, key_count) / 2
            else:
                needed = max(2, values * (1 if name_match == SIMILAR else 0.95))
            if found >= needed:
                table.references[name] = Reference(name, parent, values - found, named=name_match >= SAME_AS_KEY)
                break


def mismatched(tables: Iterable[Table]) -> list[tuple[Table, str]]:
    """The integer columns that are joined to text columns, and so must be retyped."""
    ends = [
        ((table, each.column), (each.parent, each.parent.key or ""))
        for table in tables
        for each in table.references.values()
    ]
    return [
        (table, column)
        for pair in ends
        for (table, column), (other, name) in (pair, pair[::-1])
        if (table.profiles[column].column.type, other.profiles[name].column.type) == ("integer", "text")
    ]


def _ids_restart(db: Session, table: Table, column: str) -> bool:
    """Whether files reuse an id for events at different times, as tills that each count from 1 do."""
    if table.files < 2 or not table.time or not table.is_event:
        return False
    query = "select count(distinct {0}) < count(distinct ({0}, {1})) from {2}"
    return bool(db.value(compose(query, Name(column), Name(table.time), table.rows)))


def _is_row_number(column: Profile) -> bool:
    """A row number starts again in the next export, so it identifies nothing."""
    return column.column.type == "integer" and column.name in words.ROW_NUMBER and column.minimum in (0, 1)


def _candidates(table: Table, column: Profile, tables: list[Table]) -> dict[Table, int]:
    """The tables that a column may refer to, best first, and how well its name matches each.

    Small integers occur in any table, so they need matching names as well. For text, matching values suffice.
    """
    name_matches = {}
    for parent in tables:
        if not parent.key or parent is table:
            continue
        name_match, key = _name_match(column.name, parent), parent.profiles[parent.key]
        is_own_key = column.name == table.key and (
            is_own_id(table, column.name) or table.is_event or parent.count < table.count
        )
        if is_own_key and name_match < NAMES_TABLE:
            continue
        if name_match == UNRELATED and not _may_be_subset(column, key):
            continue
        if name_match == SIMILAR and not (column.column.type == key.column.type and key.minimum <= column.minimum):
            continue
        name_matches[parent] = name_match
    return dict(sorted(name_matches.items(), key=lambda pair: (-pair[1], not pair[0].is_entity, -pair[0].count)))


def _may_be_subset(column: Profile, key: Profile) -> bool:
    both_text = column.column.type == key.column.type == "text"
    return both_text and column.distinct <= 2 * key.distinct and not key.maximum.isdigit()


def _name_match(column: str, parent: Table) -> int:
    assert parent.key
    stem, key_stem = words.stem(column), words.stem(parent.key)
    if f"_{stem}".endswith((f"_{parent.noun}", f"_{parent.name}")):
        return NAMES_TABLE
    if key_stem and (f"_{column}".endswith(f"_{parent.key}") or stem == key_stem):
        return SAME_AS_KEY
    is_amount = any(column in each for each in (words.QUANTITY, words.PRICE, words.AMOUNT, words.COST, words.CHARGE))
    first = stem.partition("_")[0]
    abbreviates = min(len(first), len(parent.noun)) >= 4 and (
        parent.noun.startswith(first) or first.startswith(parent.noun)
    )
    return SIMILAR if abbreviates and not is_amount else UNRELATED
