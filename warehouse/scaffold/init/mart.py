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
from warehouse.scaffold.init.queries import plain
from warehouse.scaffold.init.star import Fact
from warehouse.star.wide import prefixed

MART = "starter"
SAMPLED_LINES = 200_000  # about as many as the thresholds are chosen on
COMMON_ITEMS = 200
WANTED_PAIRS = 200  # about how many pairs should be frequent
WANTED_RULES = 50
FEWEST_CUSTOMERS = 20
SEGMENTS = 4
UNDONE = "(?i)return(ed)?|refund(ed)?|cancell?ed|void(ed)?"
NOBODY = "(?i)0+|-1|unknown|none|n/?a|guest|anonymous|walk.?in|cash"


class Item(NamedTuple):
    """Something that baskets can be said to hold."""

    column: str  # in the wide view
    label: str | None
    lines: Sql  # the rows of its fact's source, as `basket` and `item`


def draft_mart(db: Session, facts: list[Fact], draft: Draft) -> None:
    """Each model is of the first fact that suits it, sales before others."""
    facts = sorted(facts, key=lambda fact: (not fact.basket, not fact.takings.amount))
    for name, model in {"rules": _rules, "segments": _segments}.items():
        if entry := next(filter(None, (model(db, fact, draft) for fact in facts)), None):
            draft.models.set(name, entry)


def _sold(db: Session, fact: Fact) -> list[Sql]:
    """Conditions that leave out returns and cancellations, now and in later files."""
    signed = fact.takings.quantity or fact.takings.amount
    conditions = [compose("{} > 0", plain(db, signed))] if signed else []
    for name, (table, column) in fact.origins.items():
        if column in words.STATUS and column in table.profiles and (undone := _matches(db, fact, name, UNDONE)):
            conditions.append(compose("coalesce({}, '') not in ({})", plain(db, name), undone))
    return conditions


def _customer(fact: Fact) -> str | None:
    return next((role.column for name, role in fact.roles.items() if name in words.CUSTOMER and role.members), None)


def _known(db: Session, fact: Fact, customer: str) -> list[Sql]:
    """Conditions that leave out missing customers, and those that stand for anybody."""
    conditions = [compose("{} is not null", plain(db, customer))]
    if nobody := _matches(db, fact, customer, NOBODY):
        conditions.append(compose("{} not in ({})", plain(db, customer), nobody))
    return conditions


def _matches(db: Session, fact: Fact, name: str, pattern: str) -> list[object]:
    table, column = fact.origins[name]
    query = "select * from (select distinct {} as v from {}) where regexp_full_match(v::varchar, {}) order by v"
    return [value for (value,) in db.rows(compose(query, Name(column), table.rows, pattern))]


def _rules(db: Session, fact: Fact, draft: Draft) -> Entry | None:
    """Mines the finest items of which pairs recur, at thresholds that give a readable number of rules."""
    customer, conditions = _customer(fact), _sold(db, fact)
    basket: Name | Sql
    if fact.basket:
        basket = Name(fact.basket)
    elif customer and customer in fact.table.profiles and fact.table.time:
        basket = compose("hash({}, cast({} as date))", Name(customer), Name(fact.table.time))
        conditions += _known(db, fact, customer)
    else:
        return None
    best: tuple[Item, list[tuple[int, int, int]]] | None = None
    for item in _items(fact, basket):
        every = math.ceil(fact.table.count / SAMPLED_LINES)
        query = render("scaffold/pairs", lines=item.lines, every=every, items=COMMON_ITEMS, pairs=WANTED_PAIRS)
        if pairs := db.rows(query):
            best = item, pairs
            if sum(count >= 5 for count, *_ in pairs) >= 10:
                break
    if not best:
        return None
    item, pairs = best
    least = max(pairs[-1][0], min(3, pairs[0][0]), pairs[0][0] // 20)
    support = Context(prec=2, rounding=ROUND_DOWN).divide(least, pairs[0][2])
    confidences = sorted((count / rarer for count, rarer, _ in pairs if count >= least), reverse=True)
    confidence = min(0.5, math.floor(confidences[: WANTED_RULES + 1][-1] * 20) / 20)
    entry = Entry({"method": "rules", "from": _view(db, fact).text})
    where = " and ".join(map(str, conditions)) or None
    if fact.basket:
        entry.set("where", where, "Leaves out returns.")
        entry.set("basket", fact.basket)
    else:
        entry.set("where", where, "Leaves out returns and unknown customers.")
        entry.set("basket", [customer, DATE], "No column names a basket, so a customer's day stands for one.")
    entry.settings |= {"item": item.column, "label": item.label}
    entry.set("min_support", float(support), "Chosen from this data. Lower these for more rules.")
    entry.settings |= {"min_confidence": confidence, "max_size": 3}
    return entry


def _items(fact: Fact, basket: Name | Sql) -> Iterator[Item]:
    """From the finest up. Products known only by a number make poor reading, so their groups go instead."""
    table = fact.table
    own = {name for name, (origin, _) in fact.origins.items() if origin is table}
    roles = {name: role for name, role in fact.roles.items() if role.members and role.column in own}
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
    members = role.members
    assert members

    def in_view(attribute: str) -> str:
        name = prefixed(choices[0], attribute)
        return f"dim_{name}" if name in fact.origins else name

    if members.label or not members.levels or table.profiles[role.column].column.type == "text":
        label = members.label and in_view(members.label)
        yield Item(role.column, label, compose(lines, basket, Name(role.column), table.rows))
    for level in reversed(members.levels):
        query = render("scaffold/grouped_lines", rows=table.rows, basket=basket, role=role, level=level)
        yield Item(in_view(level), None, query)


def _segments(db: Session, fact: Fact, draft: Draft) -> Entry | None:
    """Clusters customers by how lately, how often and how much they buy."""
    customer = _customer(fact)
    if not customer or not (fact.time or fact.takings.amount):
        return None
    table, column = fact.origins[customer]
    customers, habits = db.rows(render("scaffold/habits", rows=table.rows, customer=column, time=table.time))[0]
    if customers < FEWEST_CUSTOMERS or habits < 2 * SEGMENTS:
        return None
    columns = {"basket": fact.basket, "amount": fact.takings.amount, "customer": customer, "time": fact.time}
    query = render(
        "scaffold/customers",
        fact=_view(db, fact),
        conditions=[*_known(db, fact, customer), *_sold(db, fact)],
        **{part: name and plain(db, name) for part, name in columns.items()},
    )
    draft.queries[f"marts/{MART}/customers.sql"] = query.text
    features = [*(["recency"] if fact.time else []), "log_frequency", *(["log_spend"] if columns["amount"] else [])]
    entry = Entry({"method": "kmeans"})
    entry.set("from", f"{MART}.customers", "See customers.sql for who is left out.")
    entry.settings |= {"columns": features, "k": SEGMENTS}
    return entry


def _view(db: Session, fact: Fact) -> Sql:
    return compose("core.{}", plain(db, fact.name))
