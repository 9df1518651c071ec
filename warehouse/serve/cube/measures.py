"""Decomposes measures into terms. A measure is one term, such as a sum, or the ratio of two."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import OptionError, suggest
from warehouse.project.measures import SEMI_ADDITIVE
from warehouse.serve.cube.resolve import column_in, find_column
from warehouse.serve.cube.star import Star

ROW_COUNT = "row_count"
COUNTS = ("count", "count_distinct")
COMBINED_BY = {"sum": "sum", "count": "sum", "min": "min", "max": "max"}  # how partial results are re-aggregated
CALL = re.compile(r'(sum|count|count_distinct|avg|min|max|first|last)\(\s*(distinct\s+)?"?([^()]*?)"?\s*\)', re.I)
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

    def over_rows(self) -> Sql:
        """The term over rows of the fact. For `first` and `last`, only the first or last rows may be passed in."""
        column = Name(self.operand) if self.operand else Sql("*")
        if self.function in COUNTS:
            return compose("count({})" if self.function == "count" else "count(distinct {})", column)
        return self.over_partials(column)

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
    """A measure in a cube's result: one term, or the ratio of two."""

    name: str
    term: Term
    denominator: Term | None = None

    @property
    def terms(self) -> list[Term]:
        return [self.term, self.denominator] if self.denominator else [self.term]

    @property
    def value(self) -> Sql:
        values = [
            compose("coalesce({}, 0)" if term.function in COUNTS else "{}", Name(term.label)) for term in self.terms
        ]
        return compose("{} / nullif({}, 0)", *values) if self.denominator else values[0]

    @property
    def has_share(self) -> bool:
        return not self.denominator and self.term.function not in ("min", "max")


def resolve_measures(stars: Sequence[Star], wanted: Sequence[str], option: str) -> list[OutputMeasure]:
    """The requested measures. By default all that are declared, or else the row count."""
    declared: dict[str, list[tuple[Star, str]]] = {}
    for star in stars:
        for name in star.measures or [ROW_COUNT]:
            declared.setdefault(name.lower(), []).append((star, name))
    if not wanted:
        return [
            replace(_declared_measure(star, name, option), name=f"{star.name}_{name}" if owners[1:] else name)
            for owners in declared.values()
            for star, name in owners
        ]
    return [_parse_measure(stars, text.strip(), option) for text in dict.fromkeys(wanted)]


def _parse_measure(stars: Sequence[Star], text: str, option: str) -> OutputMeasure:
    """`MEASURE`, `FUNCTION(COLUMN)` or `A/B`, each perhaps after `NAME=`."""
    if found := _simple_measure(stars, text, option):
        return found
    name, equals, rest = text.partition("=")
    if equals and name:
        return replace(_parse_measure(stars, rest.strip(), option), name=name.strip())
    left, slash, right = text.partition("/")
    if slash:
        numerator, denominator = (_parse_measure(stars, part.strip(), option) for part in (left, right))
        if numerator.denominator or denominator.denominator:
            raise OptionError(option, f'"{text}" divides an average or a ratio. Divide sums or counts.')
        return OutputMeasure(f"{numerator.name}_per_{denominator.name}", numerator.term, denominator.term)
    advice = suggest(text, [*(name for star in stars for name in star.measures), ROW_COUNT])
    if any(match_name(text, star.types) for star in stars):
        advice = f'Say how the column adds up, as in "sum({text})".'
    raise OptionError(option, f'there is no measure "{text}". {advice}')


def _simple_measure(stars: Sequence[Star], text: str, option: str) -> OutputMeasure | None:
    for star in stars:
        if text.lower().startswith(f"{star.name}.".lower()) and (
            found := _simple_measure([star], text[len(star.name) + 1 :], option)
        ):
            return replace(found, name=f"{star.name}_{found.name}") if stars[1:] else found
    owners = [(star, name) for star in stars if (name := match_name(text, [*star.measures, ROW_COUNT]))]
    candidates = [_declared_measure(star, name, option) for star, name in owners]
    call = CALL.fullmatch("count(*)" if text.lower() == "count" else text)
    if call and not candidates:
        function, name = call[1].lower() + ("_distinct" if call[2] else ""), call[3]
        if function == "count" and name in ("*", ""):
            candidates = [OutputMeasure("count", Term(star, "count")) for star in stars]
        elif call[2] is None or function == "count_distinct":
            for star in [star for star in stars if find_column(star, name, option)] or stars[:1]:
                column = column_in(star, name, option)
                candidates.append(_from_function(f"{function}_{column}", star, function, column, option))
    if candidates[1:]:
        choices = " or ".join(f"{each.term.star.name}.{text}" for each in candidates)
        raise OptionError(option, f'"{text}" could mean {choices}. Name one of them.')
    return candidates[0] if candidates else None


def _declared_measure(star: Star, name: str, option: str) -> OutputMeasure:
    measure = star.measures.get(name)
    if measure is None:  # a fact that is aggregated on loading stores its source's row count
        counted = ROW_COUNT in star.types
        return OutputMeasure(name, _term(star, "sum", ROW_COUNT, option) if counted else Term(star, "count"))
    function, column = measure.aggregate, measure.column or name
    if measure.per:
        return OutputMeasure(name, _term(star, "sum", column, option), _term(star, "sum", measure.per, option))
    if function == "count" and column not in star.types:
        return OutputMeasure(name, Term(star, "count"))
    output = _from_function(name, star, function, column, option)
    return replace(output, term=replace(output.term, snapshot=measure.snapshot))


def _from_function(name: str, star: Star, function: str, column: str, option: str) -> OutputMeasure:
    if function == "avg":
        return OutputMeasure(name, _term(star, "sum", column, option), Term(star, "count", column))
    return OutputMeasure(name, _term(star, function, column, option))


def _term(star: Star, function: str, column: str, option: str) -> Term:
    kind = star.types[column]
    if function in ("sum", *SEMI_ADDITIVE) and not (NUMBER.fullmatch(kind) or kind == "BOOLEAN"):
        raise OptionError(option, f'column "{column}" of {star.name} is {kind}, which does not add up.')
    if function in SEMI_ADDITIVE and not star.time:
        raise OptionError(option, f'the {function} "{column}" needs a time. Declare `time` for the fact {star.name}.')
    return Term(star, function, column)
