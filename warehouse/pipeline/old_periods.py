"""Carries an aggregate's old periods over to its new rows, when the fact no longer has their detail."""

import datetime as dt
from collections.abc import Iterator

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import UsageError
from warehouse.pipeline.erasure.places import dimension_of
from warehouse.pipeline.meanings import Meanings, mean_the_same
from warehouse.pipeline.steps.base import BuildContext
from warehouse.project.project import fact_table, folded
from warehouse.serve.cube.aged import in_aged_periods, period_attributes
from warehouse.serve.cube.aggregate_table import AggregateTable
from warehouse.serve.cube.cells import FactScan, cells
from warehouse.serve.cube.ctes import CteChain
from warehouse.serve.cube.navigation import StoredAggregate
from warehouse.serve.cube.terms import Term
from warehouse.state.records import AGGREGATE, AggregateState, SettingsDefinition

Context = BuildContext[SettingsDefinition, AggregateState]


def old_periods(
    context: Context, summary: AggregateTable, meanings: Meanings
) -> tuple[Name | None, dict[str, dt.date]]:
    """Its rows for the time whose detail is gone, and for each term that lacks some of that time, where it begins.

    They come from whichever published aggregate of the fact gives most of its terms: as a rule, its own.
    """
    star, grain = summary.star, [tuple(summary.columns)]
    assert star.aged
    _require_whole_periods(context, summary, star.aged.horizon)
    lacking = dict.fromkeys((term.label for term in summary.terms), star.aged.horizon)
    offers = [
        (each, [term for term in summary.terms if _gives(each, summary, term, before, meanings)])
        for each, before in _published(context, summary)
    ]
    stored, terms = max(
        offers,
        key=lambda offer: sum(offer[0].complete_from(term) < lacking[term.label] for term in offer[1]),
        default=(None, []),
    )
    if not stored or not terms:
        return None, lacking
    db, ctes = context.db, CteChain()
    old = db.step(
        "old_periods", compose("from {} where {}", stored.table, in_aged_periods(star, stored.columns, stored.table))
    )
    _follow_dimensions(context, summary, old, stored.columns)
    scan = FactScan(
        star,
        {column: column for column in summary.columns},
        aggregates=[StoredAggregate(old, stored.columns, stored.terms)],
    )
    values = {summary.terms[term]: Name(term.label) for term in terms}
    query = render("serve/cube/measures", cells=cells(ctes, [scan], terms, grain), keys=summary.columns, values=values)
    begins = lacking | {term.label: stored.complete_from(term) for term in terms}
    return db.step("carried", ctes.with_final_select(query)), {
        label: day for label, day in begins.items() if day > dt.date.min
    }


def _require_whole_periods(context: Context, summary: AggregateTable, horizon: dt.date) -> None:
    """In a period that is half summary and half detail, the two could not be told apart again."""
    period = names(period_attributes(summary.star, summary.columns, summary.table).values())
    query = "select distinct {0} from core.dim_date where date between {1} - 1 and {1}"
    if len(context.db.rows(compose(query, period, horizon))) < 2:
        raise UsageError(
            f"{summary.table} needs periods of which one begins on {horizon}, as the detail of {summary.star.name} "
            "does. Group it by a shorter period: `cube` rolls that up."
        )


def _published(context: Context, summary: AggregateTable) -> Iterator[tuple[StoredAggregate, Meanings]]:
    fact, records = folded(fact_table(summary.star.name)), AGGREGATE.among(context.published.state.records)
    for record in sorted(records, key=lambda each: each.key != folded(summary.table)):
        if fact in record.inputs:
            state, table = record.state, context.published.table(context.db, record.name)
            yield StoredAggregate(table, state.columns, state.terms, state.complete_from), state.meanings


def _gives(stored: StoredAggregate, summary: AggregateTable, term: Term, before: Meanings, now: Meanings) -> bool:
    is_same = mean_the_same(summary.star, {*summary.columns, *term.reads}, before, now)
    return is_same and term.label in stored.terms and stored.can_answer([term], [summary.columns], [])


def _follow_dimensions(context: Context, summary: AggregateTable, old: Name, columns: list[str]) -> None:
    """Where old rows have a member's key, they lose it if it is erased, and else get its attributes of today."""
    db, star = context.db, summary.star
    for role, join in star.joins.items():
        key = star.key_of(role)
        if join.link.is_date:
            continue
        attributes = {
            column: name for name, column in star.columns_of(role).items() if column in columns and column not in key
        }
        has_key, erasing = {*key} <= {*columns}, context.erasing
        if has_key:
            erasures = (each for each in erasing.pending if dimension_of(context.project, each) == join.link.dimension)
            theirs = [each.matches(key) for each in erasures]
        else:  # a row is theirs if it has a value that no other member has
            subjects = (each for each in erasing.subjects if attributes and each.dimension == join.link.dimension)
            theirs = [*filter(None, (each.rows_in(db, old, Name("core", star.name)) for each in subjects))]
        nulls = [compose("{} = null", name) for name in names({*attributes, *(key if has_key else ())})]
        for condition in theirs:
            db.run(compose("update {} set {} where {}", old, nulls, condition))
        if attributes and has_key and not join.link.history:
            db.run(render("pipeline/follow_dimension", old=old, link=join.link, key=key, attributes=attributes))


def with_old_periods(summary: AggregateTable, refreshed: Sql, old: Name | None) -> Sql:
    is_old = in_aged_periods(summary.star, summary.columns, summary.table)
    recent = compose("from (\n{}\n) where not {}", refreshed, is_old)
    return compose("from ({} union all by name from {}) order by all", recent, old) if old else recent
