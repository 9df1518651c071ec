"""Numbers the items that could be frequent, so that searches work on integers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError, suggest
from warehouse.mining.method import Job
from warehouse.mining.patterns.item_source import SEPARATOR
from warehouse.mining.patterns.lines import Layout, is_named
from warehouse.mining.patterns.thresholds import count_for


@dataclass(frozen=True)
class Baskets:
    """The input, and its items numbered from 1: the required ones first, then from rare to common.

    An item has a number in each group, so one search mines all groups and never mixes them.
    """

    db: Session
    layout: Layout
    lines: Name  # basket, item, and as needed grp, label, value, family, level
    items: Name  # id, grp, item, name, level, lines, wanted (whether it is required)
    totals: dict[int, int]  # baskets by group
    numbers: Name | None = None  # basket, number: if the layout needs basket numbers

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
    def thresholds(self) -> Name:
        """For each item: its group's `baskets` and `min_count`, and the `level_min_count` of its hierarchy level."""
        return self.raised_thresholds({})

    def raised_thresholds(self, min_counts: Mapping[int, int]) -> Name:
        """`thresholds`, with a higher minimum count for some groups."""
        options, levels = self.layout.options, self.layout.levels
        shares = {levels.index(level) + 1: share for level, share in options.level_support.items()}
        rows = [
            [
                group,
                level,
                total,
                max(options.search_count(total), min_counts.get(group, 0)),
                options.level_count(shares[level], total) if level in shares else options.min_count_among(total),
            ]
            for group, total in (self.totals or {1: 0}).items()
            for level in range(len(levels) + 1)
        ]
        return self.db.view("item_thresholds", render("mining/patterns/item_thresholds", items=self.items, rows=rows))

    @cached_property
    def encoded_lines(self) -> Name:
        """The (basket, item number) of each line, repeats included."""
        return self.db.view("encoded_lines", render("mining/patterns/encoded_lines", baskets=self, distinct=False))

    @cached_property
    def basket_items(self) -> Name:
        """Each (basket, item number) once."""
        return self.db.step("basket_items", render("mining/patterns/encoded_lines", baskets=self, distinct=True))

    @cached_property
    def ancestor_pairs(self) -> Name | None:
        """The pairs (first, second) that are an item and its ancestor or attribute, the lower number first."""
        related = {"depth": len(self.layout.levels), "attributes": self.layout.attributes}
        if not any(related.values()):
            return None
        query = render("mining/patterns/ancestor_pairs", items=self.items, separator=ord(SEPARATOR), **related)
        return self.db.step("ancestor_pairs", query)

    @contextmanager
    def trial(self) -> Iterator[list[Name]]:
        """`Session.trial`, keeping the cached tables above, which the next search will share."""
        with self.db.trial() as keep:
            try:
                yield keep
            finally:
                keep += [table for table in vars(self).values() if isinstance(table, Name)]

    def ids(self, names: Sequence[str]) -> Sql:
        """A query for the numbers of the items with these names or keys."""
        return compose("select id from {} where {}", self.items, is_named(names, self.layout.has_labels))

    def itemsets_with(self, itemsets: Name, names: Sequence[str]) -> Sql:
        """A query for the ids of the itemsets that contain any of these items."""
        members = "select id from (select id, unnest(items) as member from {}) as members where member in ({})"
        return compose(members, itemsets, self.ids(names))


def encode(job: Job, layout: Layout, wanted: Sequence[str], headroom: Decimal = Decimal(0)) -> Baskets:
    """Numbers the items. `wanted` names those of which every pattern needs one."""
    db, lines = job.db, layout.lines(job, job.source)
    totals, numbers = count_baskets(db, layout, lines)
    min_count = with_headroom(layout.options.search_count(min(totals.values(), default=0)), headroom)
    return Baskets(db, layout, lines, db.step("items", layout.items(lines, min_count, wanted)), totals, numbers)


def count_baskets(db: Session, layout: Layout, lines: Name) -> tuple[dict[int, int], Name | None]:
    """The baskets in each group, and their numbers if the layout needs those."""
    if numbers := number_baskets(db, layout, lines):
        return dict(db.rows(compose("select grp, count(*) from {} group by grp", numbers))), numbers
    return {1: db.value(compose("select count(distinct basket) from {}", lines))}, None


def number_baskets(db: Session, layout: Layout, lines: Name) -> Name | None:
    if not layout.needs_basket_numbers:
        return None
    return db.step("basket_numbers", render("mining/patterns/basket_numbers", lines=lines, layout=layout))


def with_headroom(min_count: int, headroom: Decimal) -> int:
    return count_for(1 - headroom, min_count)


def check_item_names(job: Job, layout: Layout, item_options: dict[str, list[str]]) -> None:
    """Refuses an item that the input does not have: it is probably a typing error."""
    if not any(item_options.values()):
        return
    with job.db.trial():
        label, lines = Sql("label" if layout.has_labels else "null"), layout.lines(job, job.source)
        rows = job.db.rows(compose("select distinct cast(item as varchar), {} from {}", label, lines))
    known = {name for key, label in rows for name in (key, label, f"{label} ({key})")}
    for option, names in item_options.items():
        for name in names:
            if rows and name not in known:
                shown = sorted({label or key for key, label in rows if key})
                raise OptionError(option, f'the input has no item "{name}". {suggest(name, shown)}')
