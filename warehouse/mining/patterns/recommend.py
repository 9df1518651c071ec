"""The macro `recommend`, and the side results that it falls back on where no rule applies."""

from dataclasses import replace
from functools import cached_property

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.mining.method import Job, Macro
from warehouse.mining.patterns.baskets import Baskets
from warehouse.mining.patterns.lines import is_named
from warehouse.mining.patterns.rule_options import Rules

FALLBACK_ITEMS = 10
MIN_PAIR_COUNT = 2
MAX_JOINED_PAIRS = 5_000_000  # with more pairs in the baskets, the rarest items are left out of `pairs`


class Recommender:
    def __init__(self, job: Job, baskets: Baskets, options: Rules) -> None:
        self.job, self.baskets, self.options = job, baskets, options

    def macro(self, model: Name) -> Macro:
        body = render(
            "mining/patterns/recommend/macro",
            rules=model,
            pairs=model.suffixed("pairs"),
            popularity=model.suffixed("popularity"),
            by=self.options.by,
            limit=FALLBACK_ITEMS,
        )
        return Macro(["items"], body, returns_table=True)

    def popularity(self) -> Sql:
        return self._render("popularity", items=self._items)

    def pairs(self) -> Sql:
        """The pairs in the baskets shrink with the square of the share of the lines that is kept."""
        db = self.job.db
        sizes = compose("select count(*) as size from {} group by basket", self._basket_items)
        pairs = db.value(compose("select sum(size * (size - 1) / 2) from ({}) as sizes", sizes)) or 1
        share = min(1, MAX_JOINED_PAIRS / pairs) ** 0.5
        min_count = db.value(self._render("min_count_for_share", items=self._items, share=share)) or 0
        return self._render(
            "pairs",
            items=self._items,
            basket_items=self._basket_items,
            min_item_count=max(min_count, MIN_PAIR_COUNT),
            min_count=MIN_PAIR_COUNT,
            limit=FALLBACK_ITEMS,
        )

    @cached_property
    def _lines(self) -> Name:
        """Those of the item alone, if there is one: a region or a category is nothing to put in a basket."""
        layout = self.baskets.layout
        sold = [source for source in layout.sources if source.has_value][-1:]
        if not sold or len(layout.sources) == 1:
            return self.baskets.lines
        as_text = replace(sold[0], key=compose("cast({} as varchar)", sold[0].key))  # as it is among other sources
        return replace(layout, sources=[as_text]).lines(self.job, self.job.source)

    @cached_property
    def _numbered(self) -> Name:
        return self.job.db.step("all_items", self.baskets.layout.items(self._lines, min_count=1))

    @cached_property
    def _basket_items(self) -> Name:
        return replace(self.baskets, lines=self._lines, items=self._numbered).basket_items

    @cached_property
    def _items(self) -> Name:
        has_labels = self.baskets.layout.has_labels
        query = self._render(
            "item_counts",
            items=self._numbered,
            basket_items=self._basket_items,
            totals=list(self.baskets.totals.items()) or [(0, 0)],
            is_wanted=is_named(self.options.consequent, has_labels),
            is_unwanted=is_named(self.options.not_consequent, has_labels),
        )
        return self.job.db.step("item_counts", query)

    def _render(self, template: str, **values: object) -> Sql:
        return render(f"mining/patterns/recommend/{template}", layout=self.baskets.layout, **values)
