"""Aggregate navigation: whether a stored aggregate gives the same answer as its fact."""

import datetime as dt
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from warehouse.engine.render import Name, Sql
from warehouse.serve.cube.filters import Filter
from warehouse.serve.cube.terms import COMBINED_BY, Term


@dataclass(frozen=True)
class StoredAggregate:
    table: Name
    columns: list[str]  # those of the fact that it is grouped by
    terms: dict[str, str]  # the column that holds each term, by its label
    gaps: dict[str, dt.date] = field(default_factory=dict)  # the first day of each term that lacks some old periods

    def complete_from(self, term: Term) -> dt.date:
        """A term that it does not store comes from its columns, which it has for as long as any term."""
        labels = [term.label] if term.label in self.terms else self.terms
        return min(self.gaps.get(label, dt.date.min) for label in labels)

    def can_answer(self, terms: Sequence[Term], sets: Sequence[Collection[str]], filters: Sequence[Filter]) -> bool:
        """Whether it gives the same terms as the fact would, in every grouping set."""
        read = {column for columns in (*sets, *(each.columns for each in filters)) for column in columns}
        return read <= {*self.columns} and all(
            self._can_compute(term, each, filters) for term in terms for each in sets
        )

    def value(self, term: Term) -> Sql:
        return term.over_rows() if self._groups_by_operand(term) else term.over_partials(Name(self.terms[term.label]))

    def has_time_grain_of(self, term: Term, columns: Collection[str], filters: Sequence[Filter]) -> bool:
        """Whether the query's time grain is its own, so that its `first` or `last` values can be used as they are."""
        time_columns = term.star.time_columns
        return time_columns & {*self.columns} <= term.star.determined_by(
            time_columns & _constant_columns(columns, filters)
        )

    def _can_compute(self, term: Term, columns: Collection[str], filters: Sequence[Filter]) -> bool:
        if self._groups_by_operand(term):
            return True
        if term.label not in self.terms:
            return False
        if term.function in COMBINED_BY:
            return True
        if term.is_semi_additive:
            # A time filter applies before first/last is chosen, so it must keep or drop a series' whole period.
            time_columns = term.star.time_columns
            keeps_whole_periods = all(
                each.columns <= time_columns | term.series for each in filters if each.columns & time_columns
            )
            return keeps_whole_periods and (
                self.has_time_grain_of(term, columns, filters) or term.series <= {*self.columns}
            )
        return {*self.columns} <= term.star.determined_by(
            _constant_columns(columns, filters)
        )  # distinct counts do not add up

    def _groups_by_operand(self, term: Term) -> bool:
        """Whether the term needs only the distinct values of a column that it is grouped by."""
        return term.function in ("count_distinct", "min", "max") and term.column in self.columns


def _constant_columns(columns: Collection[str], filters: Sequence[Filter]) -> set[str]:
    """The columns that have one value in each group."""
    return {*columns, *(column for each in filters if each.is_slice for column in each.columns)}
