"""The queries that build an aggregate, and that bring one up to date without reading the whole fact."""

from collections.abc import Collection

from warehouse.engine.names import free_name, match_name
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.project.aggregates import Aggregate
from warehouse.project.project import fact_table
from warehouse.project.star import DATE
from warehouse.serve.cube.cells import Reading, cells
from warehouse.serve.cube.chain import Chain
from warehouse.serve.cube.measures import COMBINED_BY, ROW_COUNT, Figure, Term, figures
from warehouse.serve.cube.naming import column_in
from warehouse.serve.cube.star import Star


class Summary:
    """An aggregate's table. It holds terms, from which averages and ratios can be had at any coarser grain."""

    def __init__(self, table: Name, star: Star, aggregate: Aggregate) -> None:
        self.table, self.star = table, star
        declared = [column for name in aggregate.by for column in self._columns(name)]
        following = star.determined_by(declared)  # these add no rows, and let it answer more
        self.columns = list(dict.fromkeys([*declared, *(column for column in star.types if column in following)]))
        self.terms: dict[Term, str] = {}
        wanted = [*figures([star], aggregate.measures, "measures"), Figure(ROW_COUNT, Term(star, "count"))]
        for figure in sorted(wanted, key=lambda figure: figure.per is not None):
            for term in figure.terms:
                self._keep(term, f"{term.function}_{term.column}" if figure.per else figure.name)
                if term.is_semi_additive:
                    self._keep(term.moment, f"{self.terms[term]}_as_of")

    @property
    def term_columns(self) -> dict[str, str]:
        """The column that holds each term, by its label."""
        return {term.label: name for term, name in self.terms.items()}

    @property
    def reads(self) -> set[str]:
        """The fact's columns on which its rows depend."""
        return {*self.columns, *(column for term in self.terms for column in term.reads)}

    def whole(self) -> Sql:
        return self._sorted(self._rows(None))

    def refreshed(self, db: Session, added: Collection[int], touched: Collection[int]) -> Sql:
        """Its rows, now that the fact has gained some files, and other files have lost or regained rows."""
        if not touched and all(term.function in COMBINED_BY for term in self.terms):
            new = self._rows(compose("_fact._file in ({})", added))
            terms = {name: term.over_parts(Name(name)) for term, name in self.terms.items()}
            return self._sorted(
                render("serve/cube/merged", table=self.table, new=new, columns=self.columns, terms=terms)
            )
        calendar = self.star.columns_of(DATE) if self.star.time else {}
        period = {column: attribute for attribute, column in calendar.items() if column in self.columns}
        if not period:
            return self.whole()
        periods = render(
            "serve/cube/changed_periods",
            fact=fact_table(self.star.name),
            table=self.table,
            period=period,
            files=[*added, *touched],
            row_count=self.terms[Term(self.star, "count")],
        )
        changed = db.step("changed_periods", periods)
        days = db.step("changed_days", render("serve/cube/days_of", periods=changed, period=period))
        new = self._rows(compose("_fact.date_key in (from {})", days))
        return self._sorted(render("serve/cube/replaced", table=self.table, periods=changed, period=period, new=new))

    def _rows(self, scope: Sql | None) -> Sql:
        chain, reading = Chain(), Reading(self.star, {column: column for column in self.columns}, scope=scope)
        query = render(
            "serve/cube/figures",
            cells=cells(chain, [reading], self.terms, [tuple(self.columns)]),
            keys=self.columns,
            values={name: Name(term.label) for term, name in self.terms.items()},
        )
        return chain.ending_in(query)

    def _sorted(self, rows: Sql) -> Sql:
        return compose("from (\n{}\n) order by all", rows)

    def _columns(self, name: str) -> list[str]:
        if not match_name(name, self.star.types) and (role := match_name(name, self.star.joins)):
            key = [] if role in self.star.date_roles else self.star.key_of(role)
            return [*key, *self.star.columns_of(role).values()]
        return self.star.path(column_in(self.star, name, "by"))

    def _keep(self, term: Term, name: str) -> None:
        self.terms.setdefault(term, free_name(name, [*self.columns, *self.terms.values()]))
