"""Turns each form of input into lines: one row per item in a basket."""

from collections.abc import Sequence
from dataclasses import dataclass

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import OptionError, suggest
from warehouse.mining.method import Job
from warehouse.mining.patterns.attributes import attribute_table
from warehouse.mining.patterns.item_source import ItemSource, column_source, level_source
from warehouse.mining.patterns.options import BasketOptions


@dataclass(frozen=True)
class Layout:
    """How to read baskets from the input."""

    options: BasketOptions
    basket: list[str]  # empty if each row is a basket
    sources: list[ItemSource]
    levels: list[str]
    groups: Name | None  # a row per value of `by`
    needs_basket_numbers: bool
    family: str | None = None  # the column whose equal values mark substitutes, such as a category
    attributes: Name | None = None  # owner, value: the items that merely describe another

    @property
    def has_labels(self) -> bool:
        return any(source.label for source in self.sources)

    def lines(self, job: Job, rows: Name) -> Name:
        basket = self.basket or ["_" * max(map(len, job.columns)) + "row"]  # longer than any column's name
        if not self.basket:
            numbered = compose("select *, row_number() over () as {} from {}", Name(*basket), rows)
            rows = job.db.step("rows", numbered)
        return job.db.view("basket_lines", render("mining/patterns/lines", rows=rows, layout=self, basket=basket))

    def item_names(self, lines: Name) -> Sql:
        return render("mining/patterns/item_names", lines=lines, layout=self)

    def items(self, lines: Name, min_count: int, required: Sequence[str] = ()) -> Sql:
        """Numbers the items that are on `min_count` lines. Every pattern needs one of the `required`."""
        return render(
            "mining/patterns/items",
            lines=lines,
            layout=self,
            named=self.has_labels and self.item_names(lines),
            min_count=min_count,
            is_required=is_named(required, self.has_labels),
            is_excluded=is_named(self.options.excluding, self.has_labels),
        )


def basket_columns(job: Job, options: BasketOptions) -> list[str]:
    return options.basket or (["basket"] if "basket" in job.columns else [])


def read_layout(job: Job, options: BasketOptions, family: str | None = None) -> Layout:
    basket = basket_columns(job, options)
    levels = _levels(job, options.hierarchy)
    item = options.item or ("item" if "item" in job.columns and not (levels or options.columns) else None)
    if not (item or levels or options.columns):
        raise OptionError("item", f"name the column of items. {suggest('item', job.columns)}")
    is_list = bool(item and job.columns[item].endswith("]"))
    if not (basket or is_list or options.columns):
        raise OptionError("basket", f"name the column that identifies a basket. {suggest('basket', job.columns)}")
    if options.label and (is_list or not item):
        raise OptionError("label", "it needs item to be a column of single items.")
    if options.value:
        job.require_numbers("value", options.value)
        if is_list or not (item or levels):
            raise OptionError("value", "it needs a row per item, to know what each item is worth.")

    sources = [level_source(levels[:depth]) for depth in range(1, len(levels) + 1)]
    if item:
        key = compose("unnest({})" if is_list else "{}", Name("line", item))
        label = compose("line.{}", Name(options.label)) if options.label else None
        sources.append(ItemSource(key, label, is_list=is_list, has_value=True))
    columns = [column_source(job, column, options.bins) for column in options.columns]
    may_exclude = columns and not options.own_attributes and options.excludes_pairs
    attributes = attribute_table(job, basket, sources, columns) if may_exclude else None
    sources += columns
    groups = None
    if options.by:
        groups = job.db.step("groups", render("mining/patterns/groups", rows=job.source, by=options.by))
    # Joins are faster on integers, but plain Apriori saves the step where one column identifies a basket.
    is_plain = options.algorithm == "apriori" and not job.db.is_distributed
    has_simple_key = not basket or (len(basket) == 1 and (is_plain or job.columns[basket[0]] in ("INTEGER", "BIGINT")))
    return Layout(options, basket, sources, levels, groups, bool(groups) or not has_simple_key, family, attributes)


def _levels(job: Job, hierarchy: list[str]) -> list[str]:
    if len(hierarchy) != 1:
        return [job.column("hierarchy", level) for level in hierarchy]
    if hierarchy[0] not in job.hierarchies:
        raise OptionError(
            "hierarchy",
            "list the level columns from the top down, or name a dimension of the fact that has a hierarchy. "
            + suggest(hierarchy[0], job.hierarchies),
        )
    return job.hierarchies[hierarchy[0]]


def is_named(names: Sequence[str], has_labels: bool) -> Sql | None:
    """The condition that a row of a table of items has one of these names, keys or labels."""
    if not names:
        return None
    by_label = compose(" or coalesce(label in ({}), false)", names) if has_labels else Sql("")
    return compose("(cast(name as varchar) in ({0}) or cast(item as varchar) in ({0}){1})", names, by_label)
