"""From cells to what is shown: measures, shares, changes, the top rows, a pivot, and an order."""

from dataclasses import replace

from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError
from warehouse.serve.cube.catalog import Stars
from warehouse.serve.cube.cells import GROUPING, Reading, Set, bits, cells, grouping
from warehouse.serve.cube.chain import Chain
from warehouse.serve.cube.filters import filters_of
from warehouse.serve.cube.levels import axes_of, period_among
from warehouse.serve.cube.measures import Figure, figures
from warehouse.serve.cube.naming import conformed
from warehouse.serve.cube.question import Question

MOST_PIVOTED = 2000  # values
RANK = "rank()"
IN_ORDER = {  # calendar attributes that do not sort by their text
    "month_name": "January February March April May June July August September October November December",
    "weekday_name": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
}


class Answer:
    def __init__(self, stars: Stars, question: Question) -> None:
        facts = list(stars)
        self.question, self.star, self.chain = question, facts[0], Chain()
        filters = filters_of(facts, question.where)
        sliced = [column for each in filters[self.star] if each.is_slice for column in each.columns]
        self.axes = axes_of(facts, question, sliced)
        meanings = {column: conformed(facts, column, "by") for column in self.axes.columns}
        self.readings = [
            Reading(
                star,
                {column: meaning[star] for column, meaning in meanings.items()},
                filters[star],
                stars[star] if question.aggregates else [],
            )
            for star in facts
        ]
        self.shown: list[str] = []  # the columns of numbers
        self.figures: list[Figure] = []
        for figure in figures(facts, question.measure, "measure"):
            self.figures.append(replace(figure, name=self._show(figure.name)))

    def query(self, db: Session) -> Sql:
        question, axes = self.question, self.axes
        rows = self._figures(self.readings, self._shares() if question.share else {})
        if question.change:
            rows = self._with_change(rows)
        if question.top:
            rows = self._top(rows)
        values: dict[str, Name | Sql] = {name: Name(name) for name in self.shown}
        if axes.pivot:
            values = self._pivoted(db, rows)
        # Above the bits of the pivoted columns are those of the rows.
        level = compose("({} >> {})", Name(GROUPING), len(axes.pivot))
        if question.subtotals:
            values[free_name("rolled_up", [*axes.rows, *values])] = compose("cast(bit_count({}) as integer)", level)
        query = render(
            "serve/cube/result",
            rows=rows,
            columns=axes.rows,
            values=values,
            shown=[] if self._sets() == self._shown_sets() else [*map(self._grouping, self._shown_sets())],
            group_by=[*names(axes.rows), level, *([Name(RANK)] if question.top else [])] if axes.pivot else [],
            order=self._order(level),
        )
        return self.chain.ending_in(query)

    def _show(self, name: str, after: str | None = None) -> str:
        name = free_name(name, [*self.axes.columns, *self.shown, GROUPING, RANK])
        self.shown.insert(self.shown.index(after) + 1 if after else len(self.shown), name)
        return name

    def _shown_sets(self) -> list[Set]:
        rows, pivot = self.axes.rows, self.axes.pivot
        if not self.question.subtotals:
            return [(*rows, *pivot)]
        sets = ((*rows[:depth], *across) for depth in range(len(rows), -1, -1) for across in (pivot, ()))
        return list(dict.fromkeys(sets))

    def _sets(self) -> list[Set]:
        """Ranks go by whole rows of a pivot, and the total of a distinct count has to be counted."""
        ranked = [tuple(self.axes.rows)] if self.question.top else []
        counted = self.question.share and any(figure.term.function == "count_distinct" for figure in self.figures)
        return list(dict.fromkeys([*self._shown_sets(), *ranked, *([()] if counted else [])]))

    def _grouping(self, kept: Set) -> int:
        return grouping(self.axes.columns, kept)

    def _figures(self, readings: list[Reading], more: dict[str, Sql]) -> Name:
        terms = [term for figure in self.figures for term in figure.terms]
        query = render(
            "serve/cube/figures",
            cells=cells(self.chain, readings, terms, self._sets()),
            keys=[*self.axes.columns, GROUPING],
            values={figure.name: figure.value for figure in self.figures} | more,
        )
        return self.chain.add("figures", query)

    def _shares(self) -> dict[str, Sql]:
        shares = {
            self._show(f"{figure.name}_share", figure.name): compose(
                "{} / nullif({}, 0)", figure.value, self._total(figure)
            )
            for figure in self.figures
            if figure.has_share
        }
        if not shares:
            raise OptionError("share", "an average, a ratio, a minimum or a maximum is no share of a total.")
        return shares

    def _total(self, figure: Figure) -> Sql:
        """What does not add up across time has a total for each period."""
        if figure.term.function == "count_distinct":
            return compose("max({}) filter ({} = {}) over ()", figure.value, Name(GROUPING), self._grouping(()))
        reading = next(each for each in self.readings if each.star is figure.term.star)
        period = [column for column, own in reading.columns.items() if own in reading.star.clock]
        partition = [GROUPING, *(period if figure.term.is_semi_additive else [])]
        return compose("sum({}) over (partition by {})", figure.value, names(partition))

    def _with_change(self, rows: Name) -> Name:
        period = period_among(self.star, self.axes.columns)
        unbounded = []  # a condition that only chooses periods must not hide the one before them
        for reading in self.readings:
            of_period = reading.star.determined_by(reading.columns[column] for column in period.columns)
            unbounded.append(replace(reading, filters=[each for each in reading.filters if each.columns - of_period]))
        added = {}
        for figure in self.figures:
            if figure.term.is_numeric:
                growth, change, prior = (
                    self._show(f"{figure.name}_{suffix}", figure.name) for suffix in ("growth", "change", "prior")
                )
                added[figure.name] = (prior, change, growth)
        of_period = self.star.determined_by(period.columns)
        query = render(
            "serve/cube/change",
            rows=rows,
            earlier=rows if unbounded == self.readings else self._figures(unbounded, {}),
            period=period,
            keys=[GROUPING, *(column for column in self.axes.columns if column not in of_period)],
            added=added,
        )
        return self.chain.add("changes", query)

    def _top(self, rows: Name) -> Name:
        query = render(
            "serve/cube/top",
            rows=rows,
            columns=self.axes.rows,
            within=self.axes.within,
            measure=self.figures[0].name,
            whole_rows=self._grouping(tuple(self.axes.rows)),
            top=self.question.top,
        )
        return self.chain.add("top", query)

    def _pivoted(self, db: Session, rows: Name) -> dict[str, Name | Sql]:
        """A column for each value that is there now. Unlike PIVOT, this keeps NULL and sorts numbers as numbers."""
        pivot, across = self.axes.pivot, (1 << len(self.axes.pivot)) - 1
        order = [self._sort_key(column) for column in pivot]
        query = render("serve/cube/headings", rows=rows, columns=pivot, order=order, limit=MOST_PIVOTED + 1)
        found = db.rows(self.chain.ending_in(query))
        if len(found) > MOST_PIVOTED:
            raise OptionError("pivot", f"it has over {MOST_PIVOTED:,} values. Narrow them down, or group by it.")
        texts = [compose("cast({} as varchar)", Name(column)) for column in pivot]
        headings = [
            (
                "_".join("NULL" if value is None else value or "(empty)" for value in values),
                compose("{} & {} = 0 and [{}] is not distinct from [{}]", Name(GROUPING), across, texts, values),
            )
            for values in found
        ]
        if self.question.subtotals or not headings:
            headings.append(("total", compose("{} & {} > 0", Name(GROUPING), across)))
        pivoted: dict[str, Name | Sql] = {}
        for heading, condition in headings:
            for name in self.shown:
                column = free_name(f"{heading}_{name}" if self.shown[1:] else heading, [*self.axes.rows, *pivoted])
                # With FILTER, DuckDB would take memory by the square of the columns.
                pivoted[column] = compose("any_value(case when {} then {} end)", condition, Name("cell", name))
        return pivoted

    def _order(self, level: Sql) -> list[Name | Sql]:
        """By the columns, each subtotal after its rows. Without subtotals, top rows go by rank."""
        if self.question.top and not self.question.subtotals:
            return [*map(self._sort_key, self.axes.within), Name(RANK)]
        order: list[Name | Sql] = []
        for column, bit in bits(self.axes.rows).items():
            order += [compose("{} & {}", level, bit)] if self.question.subtotals else []
            order.append(self._sort_key(column))
        return order

    def _sort_key(self, column: str) -> Name | Sql:
        attribute, name = self.star.attributes.get(column), Name("cell", column)
        if attribute and attribute.role in self.star.date_roles and attribute.name in IN_ORDER:
            return compose("list_position([{}], {})", IN_ORDER[attribute.name].split(), name)
        return name
