"""Finds each table's key, and the columns that refer to one."""

from collections.abc import Iterable

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.scaffold.init import words
from warehouse.scaffold.init.tables import Profile, Reference, Table

UNRELATED, SIMILAR, SAME_AS_KEY, NAMES_TABLE = range(4)  # how well a column's name fits a table


def find_key(db: Session, table: Table, tables: list[Table]) -> None:
    """Takes the likeliest column that no file repeats. One named after the table may have a few repeats."""
    first = next(iter(table.profiles))
    elsewhere = {name for other in tables if other is not table for name in other.profiles}

    def signs(column: Profile) -> tuple[bool, ...]:
        is_text = column.column.type == "text"
        is_shared = is_text and column.name in elsewhere and not table.time
        return is_own(table, column.name), column.is_identifier, is_shared, is_text and column.name == first

    candidates = [
        each
        for each in table.profiles.values()
        if each.can_identify and table.is_full(each.name) and any(signs(each)) and not _counts_rows(each)
        if each.distinct * table.files >= table.count / 2
    ]
    for each in sorted(candidates, key=signs, reverse=True):
        repeats = table.repeats(db, [each.name], per_file=True)
        is_untidy_lookup = is_own(table, each.name) and not table.is_event and repeats <= each.distinct / 4
        if (not repeats or is_untidy_lookup) and not _restarts(db, table, each.name):
            table.key, table.key_repeats = each.name, repeats
            return


def is_own(table: Table, column: str) -> bool:
    """Whether a column is named as this table's own identifier: `id`, or `order_id` in orders."""
    stem = words.stem(column)
    return stem in ("", table.noun, table.name) or table.noun.endswith(f"_{stem}")


def find_references(db: Session, tables: list[Table]) -> None:
    """Links each column to the likeliest of the tables whose keys hold its values."""
    for table in tables:
        table.references = {}
    candidates = {
        (table, column.name): fits
        for table in tables
        for column in table.profiles.values()
        if column.can_identify and (fits := _candidates(table, column, tables))
    }
    if not candidates:
        return
    parents = list(dict.fromkeys(parent for fits in candidates.values() for parent in fits))
    columns, keys = [(table.rows, name) for table, name in candidates], [(each.rows, each.key) for each in parents]
    query = render("scaffold/contained", columns=columns, keys=keys)
    overlaps = {(number, parents[parent]): counts for number, parent, *counts in db.rows(query)}
    for number, ((table, name), fits) in enumerate(candidates.items()):
        for parent, fit in fits.items():
            if not (counts := overlaps.get((number, parent))):
                continue
            values, found, offered = counts
            if fit >= SAME_AS_KEY:
                needed = 0.9 * values if name == table.key else min(values, offered) / 2
            else:
                needed = max(2, values * (1 if fit == SIMILAR else 0.95))
            if found >= needed:
                table.references[name] = Reference(name, parent, values - found, named=fit >= SAME_AS_KEY)
                break


def mismatched(tables: Iterable[Table]) -> list[tuple[Table, str]]:
    """The integer columns that are joined to text ones."""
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


def _restarts(db: Session, table: Table, column: str) -> bool:
    """Whether files give one number to events of different times, as tills that each count from 1 do."""
    if table.files < 2 or not table.time or not table.is_event:
        return False
    query = "select count(distinct {0}) < count(distinct ({0}, {1})) from {2}"
    return bool(db.value(compose(query, Name(column), Name(table.time), table.rows)))


def _counts_rows(column: Profile) -> bool:
    """A row number starts again in the next export, so it identifies nothing."""
    return column.column.type == "integer" and column.name in words.ROW_NUMBER and column.least in (0, 1)


def _candidates(table: Table, column: Profile, tables: list[Table]) -> dict[Table, int]:
    """The tables that a column may refer to, the best first, and how well its name fits each.

    Small numbers are found in any table, so they need the names to agree. Text needs only the values to.
    """
    fits = {}
    for parent in tables:
        if not parent.key or parent is table:
            continue
        fit, key = _fit(column.name, parent), parent.profiles[parent.key]
        is_own_key = column.name == table.key and (
            is_own(table, column.name) or table.is_event or parent.count < table.count
        )
        if is_own_key and fit < NAMES_TABLE:
            continue
        if fit == UNRELATED and not _may_hold(column, key):
            continue
        if fit == SIMILAR and not (column.column.type == key.column.type and key.least <= column.least):
            continue
        fits[parent] = fit
    return dict(sorted(fits.items(), key=lambda pair: (-pair[1], not pair[0].is_entity, -pair[0].count)))


def _may_hold(column: Profile, key: Profile) -> bool:
    both_text = column.column.type == key.column.type == "text"
    return both_text and column.distinct <= 2 * key.distinct and not key.greatest.isdigit()


def _fit(column: str, parent: Table) -> int:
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
