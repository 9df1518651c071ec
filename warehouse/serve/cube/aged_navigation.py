"""Chooses where to read a fact whose old detail is gone, or says why a question cannot be answered."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, listed
from warehouse.project.star import DATE
from warehouse.serve.cube.aged import aged_days, first_aged_day, in_aged_periods
from warehouse.serve.cube.ctes import CteChain
from warehouse.serve.cube.filters import Filter
from warehouse.serve.cube.navigation import StoredAggregate
from warehouse.serve.cube.star import Star
from warehouse.serve.cube.terms import COMBINED_BY, Term


@dataclass(frozen=True)
class Lookback:
    """A scan reads all earlier periods, but needs no more than some days before those that are shown."""

    shown: Sequence[Filter]
    days: int
    days_after_horizon: int  # how soon it needs none without detail: no more than `days`


@dataclass
class OldPeriods:
    """Serves the scans of one query. It gathers their refusals, so that the date that it advises suits them all."""

    db: Session
    refusals: list[tuple[dt.date, str]] = field(default_factory=list)

    def choose(
        self,
        ctes: CteChain,
        aggregates: Sequence[StoredAggregate],
        terms: Sequence[Term],
        sets: Sequence[Collection[str]],
        filters: list[Filter],
        shifts: Mapping[str, Sql],
        lookback: Lookback | None,
    ) -> tuple[StoredAggregate | None, list[Filter]]:
        """The aggregate to read, or None for the fact, and the filters to apply to it."""
        star, lookback = terms[0].star, lookback or Lookback(filters, 0, 0)
        assert star.aged
        able = [each for each in aggregates if each.can_answer(terms, sets, filters)]
        reach, clear_from = dt.timedelta(lookback.days), star.aged.horizon + dt.timedelta(lookback.days_after_horizon)
        affected = replace(star, aged=replace(star.aged, horizon=clear_from))
        if not (first_shown := first_aged_day(self.db, affected, lookback.shown, shifts)):
            return next(iter(able), None), filters
        since = max(first_shown - reach, star.aged.first)
        complete = [each for each in aggregates if all(each.complete_from(term) <= since for term in terms)]
        if stored := next((each for each in able if each in complete), None):
            return stored, filters
        if not shifts and (combined := _with_recent_detail(self.db, ctes, complete, terms, sets, filters)):
            return combined
        earliest = min([clear_from, *(max(map(each.complete_from, terms)) + reach for each in able)])
        self.refusals.append((earliest + dt.timedelta(366 if shifts else 0), _what_is_gone(terms, sets)))
        return None, filters

    def require_answerable(self) -> None:
        if self.refusals:
            since, reason = max(self.refusals)
            raise DataError(f"{reason}\nThis can be answered from {since} on: add the condition \"date >= '{since}'\".")


def _with_recent_detail(
    db: Session,
    ctes: CteChain,
    aggregates: Sequence[StoredAggregate],
    terms: Sequence[Term],
    sets: Sequence[Collection[str]],
    filters: Sequence[Filter],
) -> tuple[StoredAggregate, list[Filter]] | None:
    """Old periods and recent detail as one aggregate, for a range of dates that cuts no old period.

    Also gives the filters that remain to be applied.
    """
    star = terms[0].star
    dates = {star.time, star.columns_of(DATE).get(DATE)}
    on_dates = [each for each in filters if each.columns and each.columns <= dates]
    others = [each for each in filters if each not in on_dates]
    if not on_dates or not all(term.function in COMBINED_BY for term in terms):
        return None
    for stored in (each for each in aggregates if each.can_answer(terms, sets, others)):
        if any(term.label not in stored.terms for term in terms) or not _takes_whole_days(star, on_dates):
            continue
        days = aged_days(star, on_dates, {})
        is_wanted = in_aged_periods(star, stored.columns, stored.table, days)
        attributes = [compose("{} as {}", Name(name), Name(column)) for name, column in star.columns_of(DATE).items()]
        cut = render("serve/cube/days_left_out", attributes=attributes, is_wanted=is_wanted, aged=star.aged, days=days)
        if not db.rows(cut):
            columns = sorted({column for each in (*sets, *(each.columns for each in others)) for column in each})
            read = {*columns}.union(*(each.columns for each in on_dates), *(term.reads for term in terms))
            query = render(
                "serve/cube/old_and_recent",
                table=stored.table,
                is_wanted=is_wanted,
                detail=star.rows(read),
                columns=columns,
                terms={stored.terms[term.label]: term.over_rows() for term in terms},
                filters=on_dates,
            )
            return replace(stored, table=ctes.add(f"{star.name}_old_and_recent", query), columns=columns), others
    return None


def _takes_whole_days(star: Star, filters: Sequence[Filter]) -> bool:
    return star.types[str(star.time)] == "DATE" or all(star.time not in each.columns for each in filters)


def _what_is_gone(terms: Sequence[Term], sets: Sequence[Collection[str]]) -> str:
    star, columns = terms[0].star, {column for each in sets for column in each}
    assert star.aged
    what = " and ".join(term.label.removeprefix(f"{star.name}.") for term in terms)
    by = f" by {listed(sorted(columns))[:-1]}" if columns else ""
    return f"{star.name} has no detail before {star.aged.horizon}, and no aggregate holds {what}{by} for that time."
