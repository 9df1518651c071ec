"""A stored aggregate, and whether it gives the answer that its fact would."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from warehouse.engine.render import Name, Sql
from warehouse.serve.cube.filters import Filter
from warehouse.serve.cube.measures import COMBINED_BY, Term


@dataclass(frozen=True)
class Stored:
    table: Name
    columns: list[str]  # those of the fact that it is grouped by
    terms: dict[str, str]  # the column that holds each term, by its label

    def answers(self, terms: Sequence[Term], sets: Sequence[Collection[str]], filters: Sequence[Filter]) -> bool:
        """Whether some terms, grouped by each set of columns, come out as they would from the fact."""
        read = {column for columns in (*sets, *(each.columns for each in filters)) for column in columns}
        return read <= {*self.columns} and all(self._has(term, each, filters) for term in terms for each in sets)

    def value(self, term: Term) -> Sql:
        return term.over_rows() if self._holds_values(term) else term.over_parts(Name(self.terms[term.label]))

    def has_periods_of(self, term: Term, columns: Collection[str], filters: Sequence[Filter]) -> bool:
        """Whether each period of a query is one of its own, for which `first` or `last` has been picked already."""
        clock = term.star.clock
        return clock & {*self.columns} <= term.star.determined_by(clock & _fixed(columns, filters))

    def _has(self, term: Term, columns: Collection[str], filters: Sequence[Filter]) -> bool:
        if self._holds_values(term):
            return True
        if term.label not in self.terms:
            return False
        if term.function in COMBINED_BY:
            return True
        if term.is_semi_additive:
            # A condition on time comes before the pick, so it must take or leave a series' period as a whole.
            clock = term.star.clock
            whole = all(each.columns <= clock | term.series for each in filters if each.columns & clock)
            return whole and (self.has_periods_of(term, columns, filters) or term.series <= {*self.columns})
        return {*self.columns} <= term.star.determined_by(_fixed(columns, filters))  # distinct counts do not add up

    def _holds_values(self, term: Term) -> bool:
        """Whether the term needs only the distinct values of a column that it is grouped by."""
        return term.function in ("count_distinct", "min", "max") and term.column in self.columns


def _fixed(columns: Collection[str], filters: Sequence[Filter]) -> set[str]:
    """The columns that have one value in each group."""
    return {*columns, *(column for each in filters if each.is_slice for column in each.columns)}
