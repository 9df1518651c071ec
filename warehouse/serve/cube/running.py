"""Totals over several periods: the last few, or all since the start of a longer one, such as the year to date."""

from collections.abc import Sequence
from dataclasses import replace

from warehouse.engine.render import Name, render
from warehouse.errors import OptionError
from warehouse.serve.cube.cells import GROUPING, FactScan, GroupingSet, cells
from warehouse.serve.cube.ctes import CteChain
from warehouse.serve.cube.periods import (
    Period,
    a_year_later,
    from_the_beginning,
    longest_days,
    looking_back,
    period_among,
)
from warehouse.serve.cube.request import CubeRequest
from warehouse.serve.cube.resolve import conformed
from warehouse.serve.cube.terms import OutputMeasure

RUNNING = ("rolling", "to_date")  # the options


def running_totals(
    ctes: CteChain,
    shown: Name,
    scans: Sequence[FactScan],
    measures: Sequence[OutputMeasure],
    sets: Sequence[GroupingSet],
    request: CubeRequest,
    option: str,
) -> Name:
    """One row per group that has a period, with the measures. Terms are added up first, so a ratio is one of totals."""
    star, columns, is_shifted = scans[0].star, list(scans[0].columns), bool(scans[0].shifts)
    period = period_among(star, columns, option)
    restarts = _longer_period(scans, period, str(request.to_date)) if option == "to_date" else []
    added = [column for column in restarts if column not in columns]

    days = longest_days(str(request.to_date)) if option == "to_date" else (request.rolling or 1) * period.longest_days

    def widened(scan: FactScan) -> FactScan:
        """The added columns come first, so that the others keep their bits in the grouping."""
        own = {column: conformed([each.star for each in scans], column, option)[scan.star] for column in added}
        scan = replace(from_the_beginning(looking_back(scan, days - 1, restarts), period), columns=own | scan.columns)
        return a_year_later(scan) if is_shifted else scan

    terms = list(dict.fromkeys(term for measure in measures for term in measure.terms))
    with_period = [(*added, *each) for each in sets if {*period.columns} <= {*each}]
    of_period, keys = star.determined_by(period.columns), [*columns, GROUPING]
    query = render(
        "serve/cube/running_terms",
        cells=cells(ctes, [widened(scan) for scan in scans], terms, with_period),
        shown=shown,
        period=period.columns,
        times=[GROUPING, *added, *(column for column in columns if column in of_period)],
        others=[column for column in columns if column not in of_period],
        keys=keys,
        terms={term.label: term.over_window(Name("periods")) for term in terms},
        number=period.number("own", is_shifted=is_shifted),
        partition=[*(key for key in keys if key not in of_period), *restarts],
        count=request.rolling if option == "rolling" else None,
    )
    values = {measure.name: measure.value for measure in measures}
    totals = ctes.add(f"{option}_terms", query)
    return ctes.add(f"{option}_measures", render("serve/cube/measures", cells=totals, keys=keys, values=values))


def _longer_period(scans: Sequence[FactScan], period: Period, level: str) -> list[str]:
    """The columns that identify the period at whose start a total begins again."""
    star = scans[0].star
    role = str(star.date_role_of(period.columns[0]))
    column = star.columns_of(role).get(level.lower()) or conformed([star], level, "to_date")[star]
    path = star.path(column)
    if not {*path} <= star.determined_by(period.columns) or period_among(star, path, "to_date").columns != path:
        raise OptionError("to_date", f'the periods that are grouped by do not each lie within one "{level}".')
    return path
