"""Turns each form of input into lines: one row per item in a basket."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import OptionError, suggest
from warehouse.mining.method import Job
from warehouse.mining.patterns.options import BasketOptions

SEPARATOR = "\x1f"  # between the levels in the key of a hierarchy's member


@dataclass(frozen=True)
class ItemSource:
    """Expressions over an input row that give one kind of item."""

    key: Sql
    label: Sql | None = None
    level: int = 0  # in the hierarchy, from 1 at the top
    is_list: bool = False
    has_value: bool = False  # whether the row's `value` belongs to this item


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

    @property
    def has_labels(self) -> bool:
        return any(source.label for source in self.sources)

    def lines(self, job: Job, rows: Name) -> Name:
        basket = self.basket or ["_" * max(map(len, job.columns)) + "row"]  # longer than any column's name
        if not self.basket:
            numbered = compose("select *, row_number() over () as {} from {}", Name(*basket), rows)
            rows = job.db.step("rows", numbered)
        return job.db.view("basket_lines", render("mining/patterns/lines", rows=rows, layout=self, basket=basket))


def read_layout(job: Job, options: BasketOptions, family: str | None = None) -> Layout:
    basket = options.basket or (["basket"] if "basket" in job.columns else [])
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

    sources = [_level_source(levels[:depth]) for depth in range(1, len(levels) + 1)]
    if item:
        key = compose("unnest({})" if is_list else "{}", Name("line", item))
        label = compose("line.{}", Name(options.label)) if options.label else None
        sources.append(ItemSource(key, label, is_list=is_list, has_value=True))
    sources += [_column_source(job, column, options.bins) for column in options.columns]
    groups = None
    if options.by:
        groups = job.db.step("groups", render("mining/patterns/groups", rows=job.source, by=options.by))
    # Joins are faster on integers, but plain Apriori saves the step where one column identifies a basket.
    is_plain = options.algorithm == "apriori" and not job.db.is_distributed
    has_simple_key = not basket or (len(basket) == 1 and (is_plain or job.columns[basket[0]] in ("INTEGER", "BIGINT")))
    return Layout(options, basket, sources, levels, groups, bool(groups) or not has_simple_key, family)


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


def _level_source(path: list[str]) -> ItemSource:
    """A member of a hierarchy is its whole path, since a name can stand under several parents."""
    parts = [compose("coalesce(cast(line.{} as varchar), '')", Name(level)) for level in path]
    pattern = "case when line.{} is not null then concat_ws({}, {}) end"
    return ItemSource(
        compose(pattern, Name(path[-1]), compose("chr({})", ord(SEPARATOR)), parts),
        compose(pattern, Name(path[-1]), " > ", parts),
        level=len(path),
        has_value=True,
    )


def _column_source(job: Job, column: str, bins: int) -> ItemSource:
    """A flag gives its own name, a number its bin, and anything else `column=value`."""
    cell = Name("line", column)
    if job.columns[column] == "BOOLEAN":
        return ItemSource(compose("case when {} then {} end", cell, column))
    if job.is_numeric(column):
        distinct, is_flag, edges = job.db.rows(
            render("mining/patterns/bin_edges", rows=job.source, column=Name(column), bins=bins)
        )[0]
        if is_flag:
            return ItemSource(compose("case when {} = 1 then {} end", cell, column))
        if distinct > bins:
            return ItemSource(_binned(column, sorted(set(edges[1:]) - {edges[0]}) or [edges[-1]]))
    return ItemSource(compose("{} || cast({} as varchar)", f"{column}=", cell))


def _binned(column: str, edges: list[Decimal | float]) -> Sql:
    cell = Name("line", column)
    labels = [f"{column}<{edges[0]}", *(f"{low}<={column}<{high}" for low, high in pairwise(edges))]
    below = [compose("when {} < {} then {}", cell, edge, label) for edge, label in zip(edges, labels, strict=True)]
    return compose(
        "case {} when not isnan({}) then {} end", Sql(" ".join(map(str, below))), cell, f"{column}>={edges[-1]}"
    )
