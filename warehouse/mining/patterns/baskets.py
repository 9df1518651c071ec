"""Numbers the items that could be frequent, so that searches work on integers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError, suggest
from warehouse.mining.method import Job
from warehouse.mining.patterns.lines import SEPARATOR, Layout
from warehouse.mining.patterns.thresholds import count_for


@dataclass(frozen=True)
class Baskets:
    """The input, and its items numbered from 1: the wanted ones first, then from rare to common.

    An item has a number in each group, so one search mines all groups and never mixes them.
    """

    db: Session
    layout: Layout
    lines: Name  # grp, basket, item, label, level
    items: Name  # id, grp, item, name, level, wanted
    totals: dict[int, int]  # baskets by group
    numbers: Name | None = None  # basket, number: where baskets are not integers already

    @property
    def total(self) -> int:
        """The baskets in the largest group."""
        return max(self.totals.values(), default=0)

    @property
    def min_count(self) -> int:
        """The lowest count that any group asks for."""
        return self.layout.options.search_count(min(self.totals.values(), default=0))

    @cached_property
    def item_count(self) -> int:
        return self.db.count(self.items)

    @cached_property
    def limits(self) -> Name:
        """By item: its group's `total`, the count `needed` in the search, and the `bar` for its level."""
        options, levels = self.layout.options, self.layout.levels
        shares = {levels.index(level) + 1: share for level, share in options.level_support.items()}
        rows = [
            [
                group,
                level,
                total,
                options.search_count(total),
                count_for(shares[level], total) if level in shares else options.least_count(total),
            ]
            for group, total in (self.totals or {1: 0}).items()
            for level in range(len(levels) + 1)
        ]
        return self.db.view("limits", render("mining/patterns/limits", items=self.items, rows=rows))

    @cached_property
    def coded(self) -> Name:
        """Integer (basket, item) rows, repeats included."""
        return self.db.view("coded", render("mining/patterns/coded", baskets=self))

    @cached_property
    def contents(self) -> Name:
        """Integer (basket, item) rows, each once."""
        return self.db.step("contents", compose("select distinct basket, item from {}", self.coded))

    @cached_property
    def clashes(self) -> Name | None:
        """The pairs (first, second) that are an item and its ancestor, the lower number first."""
        if not self.layout.levels:
            return None
        depth = len(self.layout.levels)
        query = render("mining/patterns/clashes", items=self.items, depth=depth, separator=ord(SEPARATOR))
        return self.db.step("clashes", query)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Drops the tables of a trial search, but keeps those that the next one will share."""
        with self.db.scope() as keep:
            try:
                yield
            finally:
                keep += [table for table in vars(self).values() if isinstance(table, Name)]

    def ids(self, names: Sequence[str]) -> Sql:
        """A query for the numbers of the items with these names or keys."""
        return compose("select id from {} where {}", self.items, is_named(names))


def is_named(names: Sequence[str]) -> Sql:
    if not names:
        return Sql("false")
    return compose("(cast(name as varchar) in ({}) or cast(item as varchar) in ({}))", names, names)


def encode(job: Job, layout: Layout, wanted: Sequence[str], headroom: Decimal = Decimal(0)) -> Baskets:
    db, lines = job.db, layout.lines(job, job.source)
    numbers = number_baskets(db, layout, lines)
    if numbers:
        totals = dict(db.rows(compose("select grp, count(*) from {} group by grp", numbers)))
    else:
        totals = {1: db.value(compose("select count(distinct basket) from {}", lines))}
    least = lowered(layout.options.search_count(min(totals.values(), default=0)), headroom)
    items = render(
        "mining/patterns/items",
        lines=lines,
        layout=layout,
        least=least,
        wanted=is_named(wanted),
        excluded=is_named(layout.options.excluding),
    )
    return Baskets(db, layout, lines, db.step("items", items), totals, numbers)


def number_baskets(db: Session, layout: Layout, lines: Name) -> Name | None:
    if layout.has_integer_baskets:
        return None
    return db.step("basket_numbers", render("mining/patterns/basket_numbers", lines=lines))


def lowered(min_count: int, headroom: Decimal) -> int:
    return count_for(1 - headroom, min_count)


def check_names(job: Job, layout: Layout, named: dict[str, list[str]]) -> None:
    """Refuses an item that the input does not have: it is more likely a typing error than a wish."""
    if not any(named.values()):
        return
    query = compose("select distinct cast(item as varchar), label from {}", layout.lines(job, job.source))
    rows = job.db.rows(query)
    known = {name for row in rows for name in row}
    for option, names in named.items():
        for name in names:
            if rows and name not in known:
                shown = sorted({label or key for key, label in rows if key})
                raise OptionError(option, f'the input has no item "{name}". {suggest(name, shown)}')
