"""The queries that build an aggregate table, in full or incrementally."""

from collections.abc import Collection, Sequence

from warehouse.engine.names import free_name, match_name
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError
from warehouse.project.aggregates import Aggregate
from warehouse.project.project import fact_table
from warehouse.project.star import DATE
from warehouse.serve.cube.cells import FactScan, cells
from warehouse.serve.cube.ctes import CteChain
from warehouse.serve.cube.measures import CALL, ROW_COUNT, MeasureResolver
from warehouse.serve.cube.resolve import column_in
from warehouse.serve.cube.star import Star
from warehouse.serve.cube.terms import COMBINED_BY, OutputMeasure, Term


class AggregateTable:
    """An aggregate's table. It stores terms, from which averages and ratios can be computed at any coarser grain."""

    def __init__(self, table: Name, star: Star, others: Sequence[Star], aggregate: Aggregate) -> None:
        self.table, self.star = table, star
        declared = [column for name in aggregate.by for column in self._columns(name)]
        if bridges := star.bridges_to(declared):
            raise OptionError(
                "by", f"a row can have several of {bridges[0].role}, so it would be stored several times."
            )
        determined = star.determined_by(declared)  # these add no rows, and let it answer more queries
        self.columns = list(dict.fromkeys([*declared, *(column for column in star.types if column in determined)]))
        self.terms: dict[Term, str] = {}
        # A formula over declared measures adds no term, and to parse it takes an import.
        usual = [name for name, each in star.measures.items() if not each.formula or CALL.search(each.formula)]
        wanted = MeasureResolver([star], others, "measures").resolve(aggregate.measures or usual)
        wanted.append(OutputMeasure.of(ROW_COUNT, Term(star, "count")))
        for measure in sorted(wanted, key=lambda measure: not measure.is_term):
            for name, term in (
                part for part in measure.parts if part[1].star is star and not part[1].reads & star.bridged
            ):
                self._add_term(term, measure.name if measure.is_term else name)
                if term.is_semi_additive:
                    self._add_term(term.as_of, f"{self.terms[term]}_as_of")

    @property
    def term_columns(self) -> dict[str, str]:
        """The column that holds each term, by its label."""
        return {term.label: name for term, name in self.terms.items()}

    @property
    def reads(self) -> set[str]:
        """The fact's columns on which its rows depend."""
        return {*self.columns, *(column for term in self.terms for column in term.reads)}

    def full_refresh(self) -> Sql:
        return self._sorted(self._rows(None))

    def incremental_refresh(self, db: Session, added: Collection[int], touched: Collection[int]) -> Sql:
        """Its rows after the `added` files were loaded, and the `touched` ones lost or regained rows."""
        if not touched and all(term.function in COMBINED_BY for term in self.terms):
            new = self._rows(compose("_fact._file in ({})", added))
            terms = {name: term.over_partials(Name(name)) for term, name in self.terms.items()}
            return self._sorted(
                render("serve/cube/merge_new_rows", table=self.table, new=new, columns=self.columns, terms=terms)
            )
        calendar = self.star.columns_of(DATE) if self.star.time else {}
        period = {column: attribute for attribute, column in calendar.items() if column in self.columns}
        if not period:
            return self.full_refresh()
        periods = render(
            "serve/cube/changed_periods",
            fact=fact_table(self.star.name),
            table=self.table,
            period=period,
            files=[*added, *touched],
            row_count=self.terms[Term(self.star, "count")],
        )
        changed = db.step("changed_periods", periods)
        days = db.step("changed_days", render("serve/cube/days_of_periods", periods=changed, period=period))
        new = self._rows(compose("_fact.date_key in (from {})", days))
        return self._sorted(
            render("serve/cube/replace_periods", table=self.table, periods=changed, period=period, new=new)
        )

    def _rows(self, scope: Sql | None) -> Sql:
        ctes, scan = CteChain(), FactScan(self.star, {column: column for column in self.columns}, scope=scope)
        query = render(
            "serve/cube/measures",
            cells=cells(ctes, [scan], self.terms, [tuple(self.columns)]),
            keys=self.columns,
            values={name: Name(term.label) for term, name in self.terms.items()},
        )
        return ctes.with_final_select(query)

    def _sorted(self, rows: Sql) -> Sql:
        return compose("from (\n{}\n) order by all", rows)

    def _columns(self, name: str) -> list[str]:
        if not match_name(name, self.star.types) and (role := match_name(name, self.star.roles)):
            key = [] if role in self.star.date_roles else self.star.key_of(role)
            return [*key, *self.star.columns_of(role).values()]
        return self.star.path(column_in(self.star, name, "by"))

    def _add_term(self, term: Term, name: str) -> None:
        self.terms.setdefault(term, free_name(name, [*self.columns, *self.terms.values()]))
