"""Finds flat exports that give an order's own fields on its first line only, as Shopify's does."""

from warehouse.engine.names import free_name
from warehouse.engine.render import compose, render
from warehouse.engine.session import Session
from warehouse.scaffold.init import words
from warehouse.scaffold.init.draft import Draft
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.tables import Table, profile

MIN_FURTHER_LINES = 5  # with fewer lines that are not an order's first, the names must suggest orders too


def fill_order_fields(db: Session, table: Table, draft: Draft) -> None:
    """If the table is such an export, drafts a transform that repeats those fields on every line, and applies it."""
    for order in _candidates(table):
        if fields := _order_fields(db, table, order):
            table.order, table.order_fields = order, fields
            table.transform = free_name(f"{table.name}_filled", draft.sources.settings)
            shape = {"order": quote_if_needed(db, order), "fields": [quote_if_needed(db, name) for name in fields]}
            source = compose("staging.{}", quote_if_needed(db, table.name))
            draft.queries[f"etl/{table.transform}.sql"] = render("scaffold/filled_lines", rows=source, **shape).text
            table.rows = db.step("filled", render("scaffold/filled_lines", rows=table.rows, **shape))
            table.profiles = profile(db, table.rows, {name: each.column for name, each in table.profiles.items()})
            return


def _has_line_prefix(table: Table) -> bool:
    return any(name in words.LINE_FIELD for name in table.profiles)


def _candidates(table: Table) -> list[str]:
    """Columns that have about as many distinct values as two others, one of them a number, have values at all."""
    if _has_line_prefix(table) and "name" in table.profiles and table.has_no_nulls("name"):
        return ["name"]
    sparse = [each for each in table.profiles.values() if 0 < each.non_null < table.count]
    candidates = []
    for each in table.profiles.values():
        alike = [other for other in sparse if abs(other.non_null - each.distinct) <= each.distinct / 4]
        has_evidence = table.count - each.distinct >= (1 if words.stem(each.name) in words.EVENT else MIN_FURTHER_LINES)
        is_possible = each.can_be_key and table.has_no_nulls(each.name) and words.stem(each.name) not in words.ENTITY
        if is_possible and has_evidence and len(alike) > 1 and any(other.is_number for other in alike):
            candidates.append(each.name)
    return candidates


def _order_fields(db: Session, table: Table, order: str) -> list[str]:
    """The columns that only first lines have. Without a prefix to go by, two must have a value in every order."""
    others = [name for name in table.profiles if name != order and name not in words.LINE_FIELD]
    if not others:
        return []
    (found,) = db.rows(render("scaffold/first_line_fields", rows=table.rows, order=order, columns=others))
    in_every_order = {name: in_all for name, (in_all, in_others) in zip(others, found, strict=True) if not in_others}
    if _has_line_prefix(table):
        return [name for name in in_every_order if name != "vendor"]  # which is a line's, despite its name
    return [name for name in in_every_order if table.profiles[name].non_null and sum(in_every_order.values()) > 1]
