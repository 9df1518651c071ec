"""Drafts the starter mart: rules where there are baskets, segments where there are customers."""

import math
from collections.abc import Iterator
from decimal import ROUND_DOWN, Context
from typing import NamedTuple

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.project.star import DATE
from warehouse.scaffold.init import words
from warehouse.scaffold.init.draft import Draft, Entry
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.identifiers import quote_if_needed

MART = "starter"
SAMPLED_LINES = 200_000  # the approximate size of the sample on which thresholds are chosen
COMMON_ITEMS = 200
TARGET_PAIRS = 200  # about how many pairs should be frequent
TARGET_RULES = 50
MIN_CUSTOMERS = 20
MIN_LIFT = 1.1  # at 1 or below, a rule says only that its consequent is popular
SEGMENTS = 4
RETURN_STATUS = "(?i)return(ed)?|refund(ed)?|cancell?ed|void(ed)?"


class Item(NamedTuple):
    """A candidate for the `item` option of the rules model."""

    column: str  # in the wide view
    label: str | None
    lines: Sql  # the rows of its fact's source, as `basket` and `item`


def draft_mart(db: Session, facts: list[Fact], draft: Draft) -> None:
    """Builds each model on the first fact that suits it, preferring facts with baskets and amounts."""
    facts = sorted(facts, key=lambda fact: (not fact.basket, not fact.amount))
    for name, model in {"rules": _rules, "segments": _segments}.items():
        if entry := next(filter(None, (model(db, fact, draft) for fact in facts)), None):
            draft.models.set(name, entry)
        else:
            draft.missing_models.append(f"{MART}.{name} is not drafted, since {_what_is_missing(name, facts[0])}.")


def _what_is_missing(model: str, fact: Fact) -> str:
    if model == "segments":
        if not _customer(fact):
            return "no column names a customer"
        return f"it takes {MIN_CUSTOMERS} customers whose dates or numbers of purchases differ"
    if not (fact.basket or (_customer(fact) and fact.time)):
        return "no column names a basket, or a customer and a date"
    return "no two items were bought together twice" if any(_items(fact, Sql("null"))) else "no column names an item"


def _sales_conditions(db: Session, fact: Fact) -> list[Sql]:
    """Conditions that leave out returns and cancellations, now and in later files."""
    signed = fact.quantity or fact.amount
    conditions = [compose("{} > 0", quote_if_needed(db, signed))] if signed else []
    for name, (table, column) in fact.origins.items():
        if (
            column in words.STATUS
            and column in table.profiles
            and (return_statuses := _matches(db, fact, name, RETURN_STATUS))
        ):
            conditions.append(compose("coalesce({}, '') not in ({})", quote_if_needed(db, name), return_statuses))
    return conditions


def _customer(fact: Fact) -> str | None:
    return next((role.column for role in fact.roles_like(words.CUSTOMER)), None)


def _known_customer_conditions(db: Session, fact: Fact, customer: str) -> list[Sql]:
    """Conditions that leave out NULL customers, and placeholders such as "guest"."""
    conditions = [compose("{} is not null", quote_if_needed(db, customer))]
    if placeholders := _matches(db, fact, customer, words.ANONYMOUS_CUSTOMER):
        conditions.append(compose("{} not in ({})", quote_if_needed(db, customer), placeholders))
    return conditions


def _matches(db: Session, fact: Fact, name: str, pattern: str) -> list[object]:
    table, column = fact.origins[name]
    # By way of an aggregate, so that each distinct value is tested, and not each row.
    query = "select {0} from {1} group by {0} having regexp_full_match(any_value({0})::varchar, {2}) order by {0}"
    return [value for (value,) in db.rows(compose(query, Name(column), table.rows, pattern))]


def _rules(db: Session, fact: Fact, draft: Draft) -> Entry | None:
    """Chooses the finest item level at which pairs recur, and thresholds that give a readable number of rules."""
    customer, conditions = _customer(fact), _sales_conditions(db, fact)
    basket: Name | Sql
    if fact.basket:
        basket = _hashed(fact, [fact.basket, *fact.basket_scope]) if fact.basket_scope else Name(fact.basket)
    elif customer and customer in fact.table.profiles and fact.table.time:
        basket = _hashed(fact, [customer, DATE])
        conditions += _known_customer_conditions(db, fact, customer)
    else:
        return None
    best: tuple[Item, list[tuple[int, int, int, float]]] | None = None
    for item in _items(fact, basket):
        sample_every = math.ceil(fact.table.count / SAMPLED_LINES)
        query = render(
            "scaffold/frequent_pairs",
            lines=item.lines,
            sample_every=sample_every,
            items=COMMON_ITEMS,
            pairs=TARGET_PAIRS,
        )
        if pairs := db.rows(query):
            best = item, pairs
            if sum(count >= 5 for count, *_ in pairs) >= 10:
                break
    if not best:
        return None
    item, pairs = best
    min_count = max(pairs[-1][0], min(3, pairs[0][0]), pairs[0][0] // 20)
    support = Context(prec=2, rounding=ROUND_DOWN).divide(min_count, pairs[0][2])
    confidences = sorted((count / rarer for count, rarer, *_ in pairs if count >= min_count), reverse=True)
    confidence = min(0.5, math.floor(confidences[: TARGET_RULES + 1][-1] * 20) / 20)
    entry = Entry({"method": "rules", "from": fact.view(db).text})
    where = " and ".join(map(str, conditions)) or None
    if fact.basket:
        entry.set("where", where, "Leaves out returns.")
        _set_basket(db, fact, entry)
    else:
        entry.set("where", where, "Leaves out returns and unknown customers.")
        entry.set("basket", [customer, DATE], "No column names a basket, so a customer's day stands for one.")
    entry.settings |= {"item": item.column, "label": item.label}
    entry.set("min_support", float(support), "Chosen from this data. Lower these for more rules.")
    entry.settings |= {"min_confidence": confidence, "min_lift": MIN_LIFT, "max_size": 3}
    lifts = (lift for count, rarer, _, lift in pairs if count >= min_count and count / rarer >= confidence)
    if max(lifts, default=0) < MIN_LIFT:
        entry.set("min_lift", 0)
        entry.mark("min_lift", f"no pair of items goes together more than by chance. With more data, set {MIN_LIFT}.")
    return entry


def _set_basket(db: Session, fact: Fact, entry: Entry) -> None:
    scope = fact.basket_scope
    entry.set("basket", [fact.basket, *scope] if scope else fact.basket)
    if fact.reuse_shown_by:
        differing = " or ".join(fact.reuse_shown_by)
        entry.mark("basket", f"lines with one {fact.basket} differ in {differing}, so it takes them for several.")
    elif scope:
        entry.comments["basket"] = f"With {' and '.join(scope)}, in case a later file uses the same numbers again."
    if optional := [name for name in scope if name == _customer(fact) or not fact.has_no_nulls(name)]:
        filled = [compose("coalesce({0}::varchar, '') as {0}", quote_if_needed(db, name)) for name in optional]
        query = compose("select * replace ({}) from {}", filled, fact.view(db))
        entry.set("from", query.text, f"Keeps the baskets that have no {' or '.join(optional)}.")


def _hashed(fact: Fact, columns: list[str]) -> Sql:
    return compose("hash({})", [*map(fact.in_source, columns)])


def _items(fact: Fact, basket: Name | Sql) -> Iterator[Item]:
    """Candidate items, finest first. Products that have only a numeric id are skipped in favour of their groups."""
    table = fact.table
    own = {name for name, (origin, _) in fact.origins.items() if origin is table}
    roles = {name: role for name, role in fact.roles.items() if role.dimension and role.column in own}
    others = [name for name, role in roles.items() if name not in words.ENTITY and role.column in table.references]
    choices = [name for name in roles if name in words.ITEM] or [
        name for name in others if roles[name].column != fact.basket
    ]
    lines = "select {} as basket, {} as item from {}"
    if not choices:
        for name, each in table.profiles.items():
            is_named = name in words.ITEM or name in words.GROUP or name == "description"
            if is_named and name in own and each.column.type == "text":
                yield Item(name, None, compose(lines, basket, Name(name), table.rows))
        return
    role = roles[choices[0]]
    dimension = role.dimension
    assert dimension

    if dimension.label or not dimension.levels or table.profiles[role.column].column.type == "text":
        label = dimension.label and fact.column_in_view(choices[0], dimension.label)
        yield Item(role.column, label, compose(lines, basket, Name(role.column), table.rows))
    for level in reversed(dimension.levels):
        query = render("scaffold/grouped_lines", rows=table.rows, basket=basket, role=role, level=level)
        yield Item(fact.column_in_view(choices[0], level), None, query)


def _segments(db: Session, fact: Fact, draft: Draft) -> Entry | None:
    """Clusters customers by recency, frequency and monetary value (RFM)."""
    customer = _customer(fact)
    if not customer or not (fact.time or fact.amount):
        return None
    table, column = fact.origins[customer]
    customers, distinct_activities = db.rows(
        render("scaffold/customer_activity", rows=table.rows, customer=column, time=table.time)
    )[0]
    if customers < MIN_CUSTOMERS or distinct_activities < 2 * SEGMENTS:
        return None
    columns = {"amount": fact.amount, "customer": customer, "time": fact.time}
    query = render(
        "scaffold/customers",
        fact=fact.view(db),
        basket=[quote_if_needed(db, name) for name in (fact.basket, *fact.basket_scope) if name and name != customer],
        conditions=[*_known_customer_conditions(db, fact, customer), *_sales_conditions(db, fact)],
        **{part: name and quote_if_needed(db, name) for part, name in columns.items()},
    )
    draft.queries[f"marts/{MART}/customers.sql"] = query.text
    features = [*(["recency"] if fact.time else []), "log_frequency", *(["log_spend"] if columns["amount"] else [])]
    entry = Entry({"method": "kmeans"})
    entry.set("from", f"{MART}.customers", "See customers.sql for who is left out.")
    entry.settings |= {"columns": features, "k": SEGMENTS, "scale": "auto"}
    return entry
