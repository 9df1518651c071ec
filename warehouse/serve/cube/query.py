"""Builds a cube's SELECT on top of its cells: measures, shares, period-over-period changes, top N, pivot and order."""

from collections.abc import Sequence
from dataclasses import replace

from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, compose, names, quote, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError
from warehouse.serve.cube.aged_navigation import OldPeriods
from warehouse.serve.cube.catalog import Stars
from warehouse.serve.cube.cells import GROUPING, FactScan, GroupingSet, bits, cells, grouping
from warehouse.serve.cube.ctes import CteChain
from warehouse.serve.cube.filters import filters_of
from warehouse.serve.cube.levels import axes_of
from warehouse.serve.cube.measures import MeasureResolver
from warehouse.serve.cube.periods import Period, a_year_later, all_periods, looking_back, period_among
from warehouse.serve.cube.request import CubeRequest
from warehouse.serve.cube.resolve import conformed
from warehouse.serve.cube.running import RUNNING, running_totals
from warehouse.serve.cube.star import Star
from warehouse.serve.cube.terms import OutputMeasure

MAX_PIVOT_VALUES = 2000
RANK = "rank()"
SORT_ORDERS = {  # calendar attributes that do not sort by their text
    "month_name": "January February March April May June July August September October November December",
    "weekday_name": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
}


class CubeQueryBuilder:
    """Resolves a request's names against the facts. `query` then adds one CTE for each feature requested."""

    def __init__(self, db: Session, stars: Stars, named: list[Star], request: CubeRequest) -> None:
        others = [star for star in stars if star not in named]
        measures = MeasureResolver(named, others, "measure").resolve(request.measure)
        facts = list(dict.fromkeys([*named, *(term.star for measure in measures for term in measure.terms)]))
        self.request, self.star, self.ctes = request, facts[0], CteChain()
        self.old_periods = OldPeriods(db)
        filters = filters_of(facts, request.where)
        sliced = [column for each in filters[self.star] if each.is_slice for column in each.columns]
        self.axes = axes_of(facts, request, sliced)
        resolved_names = {column: conformed(facts, column, "by") for column in self.axes.columns}
        self.scans = [
            FactScan(
                star,
                {column: resolved[star] for column, resolved in resolved_names.items()},
                filters[star],
                stars[star] if request.aggregates else [],
                old_periods=self.old_periods,
            )
            for star in facts
        ]
        self.outputs: list[str] = []  # the result's measure columns, in order
        self.measures = [replace(measure, name=self._add_output(measure.name)) for measure in measures]
        # For `rolling` and `to_date`: the measures that they add.
        self.running = {option: self._running_measures(option) for option in RUNNING if getattr(request, option)}

    def query(self, db: Session) -> Sql:
        request, axes = self.request, self.axes
        if request.change and not request.versus:
            days = period_among(self.star, axes.columns, "change").longest_days
            self.scans = [looking_back(scan, 2 * days - 1) for scan in self.scans]
        rows = self._measures_cte(self.scans, self._shares() if request.share else {})
        if request.versus:
            rows = self._versus_year(rows)
        elif request.change:
            rows = self._with_change(rows)
        self.old_periods.require_answerable()
        if request.top:
            rows = self._top(rows)
        values: dict[str, Name | Sql] = {name: Name(name) for name in self.outputs}
        if axes.pivot:
            values = self._pivoted(db, rows)
        # In the grouping bitmask, the pivoted columns have the low bits and the row columns the high ones.
        level = compose("({} >> {})", Name(GROUPING), len(axes.pivot))
        if request.subtotals:
            values[free_name("rolled_up", [*axes.rows, *values])] = compose("cast(bit_count({}) as integer)", level)
        query = render(
            "serve/cube/result",
            rows=rows,
            columns=axes.rows,
            values=values,
            shown=[] if self._grouping_sets() == self._output_sets() else [*map(self._grouping, self._output_sets())],
            group_by=[*names(axes.rows), level, *([Name(RANK)] if request.top else [])] if axes.pivot else [],
            order=self._order(level),
        )
        return self.ctes.with_final_select(query)

    def _add_output(self, name: str, after: str | None = None) -> str:
        name = free_name(name, [*self.axes.columns, *self.outputs, GROUPING, RANK])
        self.outputs.insert(self.outputs.index(after) + 1 if after else len(self.outputs), name)
        return name

    def _output_sets(self) -> list[GroupingSet]:
        rows, pivot = self.axes.rows, self.axes.pivot
        if not self.request.subtotals:
            return [(*rows, *pivot)]
        sets = ((*rows[:depth], *across) for depth in range(len(rows), -1, -1) for across in (pivot, ()))
        return list(dict.fromkeys(sets))

    def _grouping_sets(self) -> list[GroupingSet]:
        """The grouping sets to compute: those shown, row totals to rank by, and a total that is no sum of rows."""
        ranked = [tuple(self.axes.rows)] if self.request.top else []
        counted = self.request.share and any(map(self._overlaps, self.measures))
        return list(dict.fromkeys([*self._output_sets(), *ranked, *([()] if counted else [])]))

    def _grouping(self, kept: GroupingSet) -> int:
        return grouping(self.axes.columns, kept)

    def _measures_cte(self, scans: list[FactScan], more: dict[str, Sql]) -> Name:
        terms = [term for measure in self.measures for term in measure.terms]
        query = render(
            "serve/cube/measures",
            cells=cells(self.ctes, scans, terms, self._grouping_sets()),
            keys=[*self.axes.columns, GROUPING],
            values={measure.name: measure.value for measure in self.measures} | more,
        )
        rows = self.ctes.add("measures", query)
        for option, measures in self.running.items():
            more_rows = running_totals(self.ctes, rows, scans, measures, self._grouping_sets(), self.request, option)
            of_period = self.star.determined_by(period_among(self.star, self.axes.columns, option).columns)
            times = [column for column in self.axes.columns if column in of_period]
            rows = self._with_groups_of(more_rows, rows, times, times)
            keys, added = [*self.axes.columns, GROUPING], [measure.name for measure in measures]
            rows = self.ctes.add(option, render("serve/cube/beside", rows=rows, more=more_rows, keys=keys, added=added))
        return rows

    def _with_groups_of(self, other: Name, rows: Name, times: list[str], matched: list[str]) -> Name:
        """A customer who has stopped buying still has last year's figure, and one for the year to date.

        `times` are the columns that date a row, and `matched` those of them that mean the same in `other`.
        """
        if not (others := [column for column in self.axes.columns if column not in times]):
            return rows
        keys = {"times": [GROUPING, *times], "matched": [GROUPING, *matched], "others": others}
        return self.ctes.add("all_groups", render("serve/cube/more_groups", rows=rows, other=other, **keys))

    def _running_measures(self, option: str) -> list[OutputMeasure]:
        if not (measures := [measure for measure in self.measures if measure.accumulates]):
            raise OptionError(option, "distinct counts, `first` and `last` do not add up across periods.")
        return [replace(each, name=self._add_output(f"{each.name}_{option}", each.name)) for each in measures]

    def _overlaps(self, measure: OutputMeasure) -> bool:
        """Whether one thing can count in several groups."""
        is_bridged = bool(self.star.bridges_to(self.axes.columns))
        return is_bridged or any(term.function == "count_distinct" for term in measure.terms)

    def _shares(self) -> dict[str, Sql]:
        shares = {
            self._add_output(f"{measure.name}_share", measure.name): compose(
                "{} / nullif({}, 0)", measure.operand, self._total(measure)
            )
            for measure in self.measures
            if measure.has_share
        }
        if not shares:
            raise OptionError("share", "an average, a ratio, a minimum or a maximum is no share of a total.")
        return shares

    def _total(self, measure: OutputMeasure) -> Sql:
        """The denominator of a share. A semi-additive measure has one total for each period."""
        term = measure.terms[0]
        if self._overlaps(measure) and not term.is_semi_additive:
            return compose("max({}) filter ({} = {}) over ()", measure.value, Name(GROUPING), self._grouping(()))
        scan = next(each for each in self.scans if each.star is term.star)
        period = [column for column, own in scan.columns.items() if own in scan.star.time_columns]
        partition = [GROUPING, *(period if term.is_semi_additive else [])]
        return compose("sum({}) over (partition by {})", measure.value, names(partition))

    def _with_change(self, rows: Name) -> Name:
        period = period_among(self.star, self.axes.columns, "change")
        unbounded = [all_periods(scan, period) for scan in self.scans]
        of_period = self.star.determined_by(period.columns)
        keys = [column for column in self.axes.columns if column not in of_period]
        return self._compared(
            rows, rows if unbounded == self.scans else self._measures_cte(unbounded, {}), keys, period
        )

    def _versus_year(self, rows: Name) -> Name:
        scans, columns = [a_year_later(scan) for scan in self.scans], self.axes.columns
        shifted = [column for column in columns if column in scans[0].shifts]
        conditions, keys = [], list(columns)
        if not any(each.columns & scans[0].shifts.keys() for each in scans[0].filters):
            any_of = [compose("{} is not null", Name("cell", column)) for column in shifted]
            conditions.append(Sql(f"({' or '.join(map(quote, any_of))})"))  # a total of all years has no year before
        for date in (column for column in shifted if self.star.types[column] == "DATE"):
            for column in self.star.determined_by([date]).intersection(keys) - {date}:  # it was another weekday then
                keys.remove(column)
                sides = Name("cell", date), Name("cell", column), Name("earlier", column)
                conditions.append(compose("({} is not null or {} is not distinct from {})", *sides))
        earlier, times = self._measures_cte(scans, {}), list(filter(self.star.date_role_of, columns))
        rows = self._with_groups_of(earlier, rows, times, [column for column in times if column in keys])
        return self._compared(rows, earlier, keys, None, conditions)

    def _compared(
        self, rows: Name, earlier: Name, keys: list[str], period: Period | None, conditions: Sequence[Sql] = ()
    ) -> Name:
        """With a `period`, each row is beside that of the one before. Otherwise `earlier` has the same keys."""
        added = {}
        for measure in (*self.measures, *(each for measures in self.running.values() for each in measures)):
            if measure.is_numeric:
                growth, change, prior = (
                    self._add_output(f"{measure.name}_{suffix}", measure.name)
                    for suffix in ("growth", "change", "prior")
                )
                added[measure.name] = (prior, change, growth)
        query = render(
            "serve/cube/change",
            rows=rows,
            earlier=earlier,
            period=period,
            keys=[GROUPING, *keys],
            conditions=conditions,
            added=added,
        )
        return self.ctes.add("changes", query)

    def _top(self, rows: Name) -> Name:
        query = render(
            "serve/cube/top",
            rows=rows,
            columns=self.axes.rows,
            within=self.axes.within,
            measure=self.measures[0].name,
            whole_rows=self._grouping(tuple(self.axes.rows)),
            top=self.request.top,
        )
        return self.ctes.add("top", query)

    def _pivoted(self, db: Session, rows: Name) -> dict[str, Name | Sql]:
        """A column for each value in the data. Unlike PIVOT, this keeps NULL and sorts numbers as numbers."""
        pivot, across = self.axes.pivot, (1 << len(self.axes.pivot)) - 1
        order = [self._sort_key(column) for column in pivot]
        query = render("serve/cube/pivot_values", rows=rows, columns=pivot, order=order, limit=MAX_PIVOT_VALUES + 1)
        found = db.rows(self.ctes.with_final_select(query))
        if len(found) > MAX_PIVOT_VALUES:
            raise OptionError("pivot", f"it has over {MAX_PIVOT_VALUES:,} values. Narrow them down, or group by it.")
        texts = [compose("cast({} as varchar)", Name(column)) for column in pivot]
        headings = [
            (
                "_".join("NULL" if value is None else value or "(empty)" for value in values),
                compose("{} & {} = 0 and [{}] is not distinct from [{}]", Name(GROUPING), across, texts, values),
            )
            for values in found
        ]
        if self.request.subtotals or not headings:
            headings.append(("total", compose("{} & {} > 0", Name(GROUPING), across)))
        pivoted: dict[str, Name | Sql] = {}
        for heading, condition in headings:
            for name in self.outputs:
                column = free_name(f"{heading}_{name}" if self.outputs[1:] else heading, [*self.axes.rows, *pivoted])
                # With FILTER, DuckDB's memory would grow with the square of the number of columns.
                pivoted[column] = compose("any_value(case when {} then {} end)", condition, Name("cell", name))
        return pivoted

    def _order(self, level: Sql) -> list[Name | Sql]:
        """By the columns, each subtotal after its rows. Without subtotals, top rows go by rank."""
        if self.request.top and not self.request.subtotals:
            return [*map(self._sort_key, self.axes.within), Name(RANK)]
        order: list[Name | Sql] = []
        for column, bit in bits(self.axes.rows).items():
            order += [compose("{} & {}", level, bit)] if self.request.subtotals else []
            order.append(self._sort_key(column))
        return order

    def _sort_key(self, column: str) -> Name | Sql:
        attribute, name = self.star.attributes.get(column), Name("cell", column)
        if attribute and attribute.role in self.star.date_roles and attribute.name in SORT_ORDERS:
            return compose("list_position([{}], {})", SORT_ORDERS[attribute.name].split(), name)
        return name
