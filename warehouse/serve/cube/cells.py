"""Aggregates facts into cells. Each fact is grouped separately and the groups are merged, so no join can fan out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.serve.cube.aged_navigation import Lookback, OldPeriods
from warehouse.serve.cube.bridges import through_bridges
from warehouse.serve.cube.ctes import CteChain
from warehouse.serve.cube.filters import Filter
from warehouse.serve.cube.navigation import StoredAggregate
from warehouse.serve.cube.star import Star
from warehouse.serve.cube.terms import Term

GROUPING = "grouping()"  # a bitmask of the columns that a cell is aggregated over, as SQL's grouping() gives

GroupingSet = tuple[str, ...]  # columns to group by


@dataclass(frozen=True)
class FactScan:
    """How a query reads one fact."""

    star: Star
    columns: dict[str, str]  # the fact's name for each column that the query groups by
    filters: list[Filter] = field(default_factory=list)
    aggregates: Sequence[StoredAggregate] = ()  # the aggregates that it may read instead, best first
    scope: Sql | None = None  # a condition on the fact table itself
    shifts: Mapping[str, Sql] = field(default_factory=dict)  # what to read in the place of some columns
    old_periods: OldPeriods | None = None  # given if the answer has to cover the periods whose detail is gone too
    lookback: Lookback | None = None


def grouping(columns: Sequence[str], kept: GroupingSet) -> int:
    """The value of SQL's grouping(columns) in a grouping set.

    >>> grouping(["a", "b", "c"], ("a",))
    3
    """
    return sum(bit for column, bit in bits(columns).items() if column not in kept)


def bits(columns: Sequence[str]) -> dict[str, int]:
    return {column: 1 << (len(columns) - 1 - position) for position, column in enumerate(columns)}


def cells(ctes: CteChain, scans: Sequence[FactScan], terms: Iterable[Term], sets: Sequence[GroupingSet]) -> Name:
    """One row per group of each grouping set, with its columns, its `GROUPING`, and each term under its label."""
    terms = list(dict.fromkeys(terms))
    parts = [
        _partial_result(ctes, scan, *each)
        for scan in scans
        for by_time in _passes(scan, [term for term in terms if term.star is scan.star], sets)
        for each in _split_by_bridges(scan, *by_time)
    ]
    if len(parts) == 1:
        return parts[0]
    labels = [term.label for term in terms]
    return ctes.add("cells", render("serve/cube/cells", parts=parts, keys=[*scans[0].columns, GROUPING], terms=labels))


def _passes(
    scan: FactScan, terms: list[Term], sets: Sequence[GroupingSet]
) -> Iterator[tuple[list[Term], Sequence[GroupingSet]]]:
    """One pass computes all additive terms. `first` and `last` need a pass for each time grain."""
    ordinary = [term for term in terms if not term.is_semi_additive]
    if scan.old_periods and scan.star.aged:  # the old periods of each may be in another aggregate
        yield from (([term], [each]) for term in ordinary for each in sets)
    elif ordinary:
        yield ordinary, sets
    by_period: dict[frozenset[str], list[GroupingSet]] = {}
    for each in sets:
        by_period.setdefault(scan.star.time_columns & {scan.columns[column] for column in each}, []).append(each)
    for term in terms:
        if term.is_semi_additive and not term.is_as_of:
            together = [each for each in terms if replace(each, is_as_of=False) == term]
            yield from ((together, same_grain) for same_grain in by_period.values())


def _split_by_bridges(
    scan: FactScan, terms: list[Term], sets: Sequence[GroupingSet]
) -> Iterator[tuple[list[Term], Sequence[GroupingSet]]]:
    """A row is repeated for each group beyond a bridge, so a pass serves only what needs the same such columns."""
    by_term: dict[frozenset[str], list[Term]] = {}
    by_set: dict[frozenset[str], list[GroupingSet]] = {}
    for term in terms:
        by_term.setdefault(scan.star.bridged & term.reads, []).append(term)
    for each in sets:
        by_set.setdefault(scan.star.bridged & {scan.columns[column] for column in each}, []).append(each)
    return product(by_term.values(), by_set.values())


def _partial_result(ctes: CteChain, scan: FactScan, terms: list[Term], sets: Sequence[GroupingSet]) -> Name:
    star, filters = scan.star, scan.filters
    own_sets = [[scan.columns[column] for column in each] for each in sets]
    grouped = {column for each in own_sets for column in each}
    stored = next((each for each in scan.aggregates if each.can_answer(terms, own_sets, filters)), None)
    if scan.old_periods and star.aged:
        stored, filters = scan.old_periods.choose(
            ctes, scan.aggregates, terms, own_sets, filters, scan.shifts, scan.lookback
        )
    read, measured = grouped.union(*(each.columns for each in filters)), {each for term in terms for each in term.reads}
    rows = stored.table if stored else ctes.add(star.name, star.rows(read | measured, scan.scope))
    if shifted := [compose("{} as {}", value, Name(column)) for column, value in scan.shifts.items() if column in read]:
        rows = ctes.add(f"{star.name}_a_year_later", compose("select * replace ({}) from {}", shifted, rows))
    if terms[0].is_semi_additive:
        rows = ctes.add(f"{star.name}_first_or_last", _first_or_last_rows(rows, terms[0], grouped, filters, stored))
        filters = [each for each in filters if not each.columns & star.time_columns]
    rows, weights = through_bridges(ctes, star, rows, grouped | measured, filters)
    query = render(
        "serve/cube/grouped",
        rows=rows,
        columns={name: own for name, own in scan.columns.items() if own in grouped},
        grouping=_grouping(scan.columns, own_sets),
        terms={term.label: stored.value(term) if stored else term.over_rows(weights) for term in terms},
        filters=[each for each in filters if not each.columns & star.bridged],
        sets=own_sets,
    )
    return ctes.add(f"{star.name}_cells", query)


def _first_or_last_rows(
    rows: Name, term: Term, grouped: set[str], filters: list[Filter], stored: StoredAggregate | None
) -> Sql:
    """The first or last row of each series and period. Filters on time apply before this choice, the others after."""
    time_columns = term.star.time_columns
    is_at_same_grain = stored is not None and stored.has_time_grain_of(term, grouped, filters)
    return render(
        "serve/cube/first_or_last",
        rows=rows,
        value=stored.terms[term.label] if stored else term.column,
        time=stored.terms[term.as_of.label] if stored else term.star.time,
        is_last=term.function == "last",
        partition=None if is_at_same_grain else sorted(term.series | (grouped & time_columns)),
        filters=[each for each in filters if each.columns & time_columns],
    )


def _grouping(columns: Mapping[str, str], sets: Sequence[Sequence[str]]) -> tuple[int, dict[str, int]]:
    """The bitmask of the columns that are in no grouping set, and the bit of each column that is only in some."""
    own = {columns[column]: bit for column, bit in bits(list(columns)).items()}
    sets_with = {column: sum(column in each for each in sets) for column in own}
    never = sum(bit for column, bit in own.items() if not sets_with[column])
    return never, {column: bit for column, bit in own.items() if 0 < sets_with[column] < len(sets)}
