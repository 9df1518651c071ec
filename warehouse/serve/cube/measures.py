"""Takes measures apart. Each is one term, such as a sum, or the quotient of two."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import OptionError, suggest
from warehouse.project.measures import SEMI_ADDITIVE
from warehouse.serve.cube.naming import column_in, find
from warehouse.serve.cube.star import Star

ROW_COUNT = "row_count"
COUNTS = ("count", "count_distinct")
COMBINED_BY = {"sum": "sum", "count": "sum", "min": "min", "max": "max"}  # how the terms of parts make that of a whole
CALL = re.compile(r'(sum|count|count_distinct|avg|min|max|first|last)\(\s*(distinct\s+)?"?([^()]*?)"?\s*\)', re.I)
NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL.*|DOUBLE|FLOAT")


@dataclass(frozen=True)
class Term:
    """One aggregate function over one column of a fact."""

    star: Star
    function: str
    column: str | None = None
    snapshot: bool = False
    is_moment: bool = False  # not the value of a `first` or `last`, but the time that it is from

    @property
    def label(self) -> str:
        """It is the term's name inside a query, and in what the file remembers of an aggregate."""
        call = f"{self.function}{'_snapshot' if self.snapshot else ''}({self.column or '*'})"
        return f"{'time of ' if self.is_moment else ''}{self.star.name}.{call}"

    @property
    def is_semi_additive(self) -> bool:
        return self.function in SEMI_ADDITIVE

    @property
    def is_numeric(self) -> bool:
        return self.function not in ("min", "max") or bool(NUMBER.fullmatch(self.star.types[str(self.column)]))

    @property
    def moment(self) -> "Term":
        return replace(self, is_moment=True)

    @property
    def series(self) -> frozenset[str]:
        """The columns for each value of which a `first` or `last` picks a time."""
        return frozenset() if self.snapshot else self.star.series

    @property
    def operand(self) -> str | None:
        return self.star.time if self.is_moment else self.column

    @property
    def reads(self) -> set[str]:
        """The fact's columns that it takes to work the term out."""
        picked_by = [self.star.time, *self.series] if self.is_semi_additive else []
        return {column for column in (self.column, *picked_by) if column}

    def over_rows(self) -> Sql:
        """The term over rows of the fact. For `first` and `last`, those must be the picked ones."""
        column = Name(self.operand) if self.operand else Sql("*")
        if self.function in COUNTS:
            return compose("count({})" if self.function == "count" else "count(distinct {})", column)
        return self.over_parts(column)

    def over_parts(self, parts: Name | Sql) -> Sql:
        """The term over a column that holds it for parts of a group. Distinct counts must have one part."""
        function = "max" if self.is_moment else COMBINED_BY.get(self.function, "sum")
        total = compose("{}({})", Sql(function), parts)
        if self.function in COUNTS:
            return compose("cast(coalesce({}, 0) as bigint)", total)
        kind = self.star.types[str(self.column)]
        whole = function == "sum" and kind.endswith(("INT", "INTEGER", "BOOLEAN")) and "HUGE" not in kind
        return compose("cast({} as bigint)", total) if whole else total


@dataclass(frozen=True)
class Figure:
    """A measure as it is shown."""

    name: str
    term: Term
    per: Term | None = None

    @property
    def terms(self) -> list[Term]:
        return [self.term, self.per] if self.per else [self.term]

    @property
    def value(self) -> Sql:
        values = [
            compose("coalesce({}, 0)" if term.function in COUNTS else "{}", Name(term.label)) for term in self.terms
        ]
        return compose("{} / nullif({}, 0)", *values) if self.per else values[0]

    @property
    def has_share(self) -> bool:
        return not self.per and self.term.function not in ("min", "max")


def figures(stars: Sequence[Star], wanted: Sequence[str], option: str) -> list[Figure]:
    """The measures that were asked for. By default all that are declared, or else the number of rows."""
    declared: dict[str, list[tuple[Star, str]]] = {}
    for star in stars:
        for name in star.measures or [ROW_COUNT]:
            declared.setdefault(name.lower(), []).append((star, name))
    if not wanted:
        return [
            replace(_declared(star, name, option), name=f"{star.name}_{name}" if owners[1:] else name)
            for owners in declared.values()
            for star, name in owners
        ]
    return [_figure(stars, text.strip(), option) for text in dict.fromkeys(wanted)]


def _figure(stars: Sequence[Star], text: str, option: str) -> Figure:
    """`MEASURE`, `FUNCTION(COLUMN)` or `A/B`, each perhaps after `NAME=`."""
    if found := _single(stars, text, option):
        return found
    name, equals, rest = text.partition("=")
    if equals and name:
        return replace(_figure(stars, rest.strip(), option), name=name.strip())
    above, slash, below = text.partition("/")
    if slash:
        term, per = (_figure(stars, part.strip(), option) for part in (above, below))
        if term.per or per.per:
            raise OptionError(option, f'"{text}" divides an average or a ratio. Divide sums or counts.')
        return Figure(f"{term.name}_per_{per.name}", term.term, per.term)
    advice = suggest(text, [*(name for star in stars for name in star.measures), ROW_COUNT])
    if any(match_name(text, star.types) for star in stars):
        advice = f'Say how the column adds up, as in "sum({text})".'
    raise OptionError(option, f'there is no measure "{text}". {advice}')


def _single(stars: Sequence[Star], text: str, option: str) -> Figure | None:
    for star in stars:
        if text.lower().startswith(f"{star.name}.".lower()) and (
            found := _single([star], text[len(star.name) + 1 :], option)
        ):
            return replace(found, name=f"{star.name}_{found.name}") if stars[1:] else found
    owners = [(star, name) for star in stars if (name := match_name(text, [*star.measures, ROW_COUNT]))]
    candidates = [_declared(star, name, option) for star, name in owners]
    call = CALL.fullmatch("count(*)" if text.lower() == "count" else text)
    if call and not candidates:
        function, name = call[1].lower() + ("_distinct" if call[2] else ""), call[3]
        if function == "count" and name in ("*", ""):
            candidates = [Figure("count", Term(star, "count")) for star in stars]
        elif call[2] is None or function == "count_distinct":
            for star in [star for star in stars if find(star, name, option)] or stars[:1]:
                column = column_in(star, name, option)
                candidates.append(_made(f"{function}_{column}", star, function, column, option))
    if candidates[1:]:
        choices = " or ".join(f"{each.term.star.name}.{text}" for each in candidates)
        raise OptionError(option, f'"{text}" could mean {choices}. Name one of them.')
    return candidates[0] if candidates else None


def _declared(star: Star, name: str, option: str) -> Figure:
    measure = star.measures.get(name)
    if measure is None:  # a fact that was loaded at a coarser grain has counted its source's rows
        counted = ROW_COUNT in star.types
        return Figure(name, _term(star, "sum", ROW_COUNT, option) if counted else Term(star, "count"))
    function, column = measure.aggregate, measure.column or name
    if measure.per:
        return Figure(name, _term(star, "sum", column, option), _term(star, "sum", measure.per, option))
    if function == "count" and column not in star.types:
        return Figure(name, Term(star, "count"))
    figure = _made(name, star, function, column, option)
    return replace(figure, term=replace(figure.term, snapshot=measure.snapshot))


def _made(name: str, star: Star, function: str, column: str, option: str) -> Figure:
    if function == "avg":
        return Figure(name, _term(star, "sum", column, option), Term(star, "count", column))
    return Figure(name, _term(star, function, column, option))


def _term(star: Star, function: str, column: str, option: str) -> Term:
    kind = star.types[column]
    if function in ("sum", *SEMI_ADDITIVE) and not (NUMBER.fullmatch(kind) or kind == "BOOLEAN"):
        raise OptionError(option, f'column "{column}" of {star.name} is {kind}, which does not add up.')
    if function in SEMI_ADDITIVE and not star.time:
        raise OptionError(option, f'the {function} "{column}" needs a time. Declare `time` for the fact {star.name}.')
    return Term(star, function, column)
