"""Adds facts up. Each is grouped on its own and only the groups are put side by side, so nothing counts twice."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from warehouse.engine.render import Name, Sql, render
from warehouse.serve.cube.chain import Chain
from warehouse.serve.cube.filters import Filter
from warehouse.serve.cube.measures import Term
from warehouse.serve.cube.star import Star
from warehouse.serve.cube.stored import Stored

GROUPING = "grouping()"  # a column whose bits say which columns a cell is added up across, as that function does

Set = tuple[str, ...]  # columns to group by


@dataclass(frozen=True)
class Reading:
    """How a query reads one fact."""

    star: Star
    columns: dict[str, str]  # the fact's name for each column that the query groups by
    filters: list[Filter] = field(default_factory=list)
    aggregates: Sequence[Stored] = ()  # those it may use, the best first
    scope: Sql | None = None  # a condition on the fact table itself


def grouping(columns: Sequence[str], kept: Set) -> int:
    """
    >>> grouping(["a", "b", "c"], ("a",))
    3
    """
    return sum(bit for column, bit in bits(columns).items() if column not in kept)


def bits(columns: Sequence[str]) -> dict[str, int]:
    return {column: 1 << (len(columns) - 1 - position) for position, column in enumerate(columns)}


def cells(chain: Chain, readings: Sequence[Reading], terms: Iterable[Term], sets: Sequence[Set]) -> Name:
    """A row per group of each set, with its columns, its `GROUPING`, and each term under its label."""
    terms = list(dict.fromkeys(terms))
    parts = [
        _part(chain, reading, *each)
        for reading in readings
        for each in _passes(reading, [term for term in terms if term.star is reading.star], sets)
    ]
    if len(parts) == 1:
        return parts[0]
    labels = [term.label for term in terms]
    return chain.add(
        "cells", render("serve/cube/cells", parts=parts, keys=[*readings[0].columns, GROUPING], terms=labels)
    )


def _passes(reading: Reading, terms: list[Term], sets: Sequence[Set]) -> Iterator[tuple[list[Term], Sequence[Set]]]:
    """One pass gives all ordinary terms. `first` and `last` pick other rows for each length of period."""
    if ordinary := [term for term in terms if not term.is_semi_additive]:
        yield ordinary, sets
    by_period: dict[frozenset[str], list[Set]] = {}
    for each in sets:
        by_period.setdefault(reading.star.clock & {reading.columns[column] for column in each}, []).append(each)
    for term in terms:
        if term.is_semi_additive and not term.is_moment:
            together = [each for each in terms if replace(each, is_moment=False) == term]
            yield from ((together, alike) for alike in by_period.values())


def _part(chain: Chain, reading: Reading, terms: list[Term], sets: Sequence[Set]) -> Name:
    star, filters = reading.star, reading.filters
    own_sets = [[reading.columns[column] for column in each] for each in sets]
    grouped = {column for each in own_sets for column in each}
    stored = next((each for each in reading.aggregates if each.answers(terms, own_sets, filters)), None)
    if stored:
        rows = stored.table
    else:
        read = grouped.union(*(each.columns for each in filters), *(term.reads for term in terms))
        rows = chain.add(star.name, star.rows(read, reading.scope))
    if terms[0].is_semi_additive:
        rows = chain.add(f"{star.name}_picked", _picked(rows, terms[0], grouped, filters, stored))
        filters = [each for each in filters if not each.columns & star.clock]
    query = render(
        "serve/cube/grouped",
        rows=rows,
        columns={name: own for name, own in reading.columns.items() if own in grouped},
        grouping=_grouping(reading.columns, own_sets),
        terms={term.label: stored.value(term) if stored else term.over_rows() for term in terms},
        filters=filters,
        sets=own_sets,
    )
    return chain.add(f"{star.name}_cells", query)


def _picked(rows: Name, term: Term, grouped: set[str], filters: list[Filter], stored: Stored | None) -> Sql:
    """Conditions on time bound the period. All others then choose among the rows that are picked in it."""
    clock = term.star.clock
    is_picked = stored is not None and stored.has_periods_of(term, grouped, filters)
    return render(
        "serve/cube/picked",
        rows=rows,
        value=stored.terms[term.label] if stored else term.column,
        time=stored.terms[term.moment.label] if stored else term.star.time,
        is_last=term.function == "last",
        partition=None if is_picked else sorted(term.series | (grouped & clock)),
        filters=[each for each in filters if each.columns & clock],
    )


def _grouping(columns: Mapping[str, str], sets: Sequence[Sequence[str]]) -> tuple[int, dict[str, int]]:
    """The bits of the columns that no set has, and the bit of each column that only some have."""
    own = {columns[column]: bit for column, bit in bits(list(columns)).items()}
    sets_with = {column: sum(column in each for each in sets) for column in own}
    never = sum(bit for column, bit in own.items() if not sets_with[column])
    return never, {column: bit for column, bit in own.items() if 0 < sets_with[column] < len(sets)}
