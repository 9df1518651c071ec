"""What measures are made of. A term is one aggregate function, and a measure is an expression of terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warehouse.engine.render import Name, Sql, compose, quote
from warehouse.project.measures import SEMI_ADDITIVE
from warehouse.serve.cube.star import Star

COUNTS = ("count", "count_distinct")
COMBINED_BY = {"sum": "sum", "count": "sum", "min": "min", "max": "max"}  # how partial results are re-aggregated
NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL.*|DOUBLE|FLOAT")


@dataclass(frozen=True)
class Term:
    """One aggregate function over one column of a fact."""

    star: Star
    function: str
    column: str | None = None
    snapshot: bool = False
    is_as_of: bool = False  # the time of a `first` or `last`, rather than its value

    @property
    def label(self) -> str:
        """The term's column name inside a query, and its key in an aggregate's stored state."""
        call = f"{self.function}{'_snapshot' if self.snapshot else ''}({self.column or '*'})"
        return f"{'time of ' if self.is_as_of else ''}{self.star.name}.{call}"

    @property
    def is_semi_additive(self) -> bool:
        return self.function in SEMI_ADDITIVE

    @property
    def is_numeric(self) -> bool:
        return self.function not in ("min", "max") or bool(NUMBER.fullmatch(self.star.types[str(self.column)]))

    @property
    def sql_type(self) -> str:
        """Near enough to check a formula with."""
        is_counted = self.function in COUNTS or self.star.types[str(self.column)] == "BOOLEAN"
        return "BIGINT" if is_counted else self.star.types[str(self.column)]

    @property
    def as_of(self) -> "Term":
        return replace(self, is_as_of=True)

    @property
    def series(self) -> frozenset[str]:
        """The columns that identify a series, for each of which a `first` or `last` takes one row."""
        return frozenset() if self.snapshot else self.star.series

    @property
    def operand(self) -> str | None:
        return self.star.time if self.is_as_of else self.column

    @property
    def reads(self) -> set[str]:
        """The fact's columns that are needed to compute the term."""
        ordering_columns = [self.star.time, *self.series] if self.is_semi_additive else []
        return {column for column in (self.column, *ordering_columns) if column}

    def over_rows(self, weights: Sequence[Name] = ()) -> Sql:
        """The term over rows of the fact. For `first` and `last`, only the first or last rows may be passed in.

        `weights` are the columns whose product is the share of a row that counts.
        """
        column = Name(self.operand) if self.operand else Sql("*")
        if weights and self.function not in ("count_distinct", "min", "max") and not self.is_as_of:
            value = compose("cast({} as double)", column) if self.operand else Sql("1")
            value = compose("({} is not null)::integer", column) if self.function == "count" and self.operand else value
            return compose("sum({})", Sql(" * ".join(map(quote, [value, *weights]))))
        if self.function in COUNTS:
            return compose("count({})" if self.function == "count" else "count(distinct {})", column)
        return self.over_partials(column)

    def over_window(self, window: Name) -> Sql:
        """The term over some cells, from their own values of it."""
        return compose("{}({}) over {}", Sql(COMBINED_BY[self.function]), Name(self.label), window)

    def over_partials(self, parts: Name | Sql) -> Sql:
        """Re-aggregates the term from a column of partial results. A distinct count must have just one per group."""
        function = "max" if self.is_as_of else COMBINED_BY.get(self.function, "sum")
        total = compose("{}({})", Sql(function), parts)
        if self.function in COUNTS:
            return compose("cast(coalesce({}, 0) as bigint)", total)
        kind = self.star.types[str(self.column)]
        is_integer_sum = function == "sum" and kind.endswith(("INT", "INTEGER", "BOOLEAN")) and "HUGE" not in kind
        return compose("cast({} as bigint)", total) if is_integer_sum else total


@dataclass(frozen=True)
class OutputMeasure:
    """A measure in a cube's result."""

    name: str
    value: Sql  # over the labels of its terms
    parts: tuple[tuple[str, Term], ...]  # its terms, each with a name to store it under
    has_share: bool = False

    @classmethod
    def of(cls, name: str, term: Term) -> "OutputMeasure":
        value = compose("coalesce({}, 0)" if term.function in COUNTS else "{}", Name(term.label))
        return cls(name, value, ((name, term),), has_share=term.function not in ("min", "max"))

    @classmethod
    def ratio(cls, name: str, numerator: "OutputMeasure", denominator: "OutputMeasure") -> "OutputMeasure":
        value = compose("{} / nullif({}, 0)", numerator.operand, denominator.operand)
        return cls(name, value, numerator.parts + denominator.parts)

    @property
    def terms(self) -> list[Term]:
        return [term for _, term in self.parts]

    @property
    def operand(self) -> Sql:
        """Its value, safe to place inside a larger expression."""
        return self.value if self.is_term else compose("({})", self.value)

    @property
    def is_term(self) -> bool:
        return self.value == OutputMeasure.of(self.name, self.terms[0]).value

    @property
    def is_numeric(self) -> bool:
        return all(term.is_numeric for term in self.terms)

    @property
    def accumulates(self) -> bool:
        """Whether its value for several periods follows from its terms for each."""
        return self.is_numeric and all(term.function in COMBINED_BY for term in self.terms)
