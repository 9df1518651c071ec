"""The date dimension, which spans the years that the star refers to."""

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.project.project import Project, dimension_table
from warehouse.project.star import DATE


def write_calendar(db: Session, years: list[int]) -> None:
    db.run(compose("create or replace table {} as\n{}", dimension_table(DATE), render("star/calendar", years=years)))


def years_spanned(db: Session, project: Project) -> list[int]:
    """The first and last year that any table refers to, if any does."""
    years: list[int] = []
    for table, role in project.references(DATE):
        query = compose(
            "select min({0}) // 10000, max({0}) // 10000 from {1} where {0} <> 0", Name(f"{role}_key"), table
        )
        found = [year for year in db.rows(query)[0] if year is not None]
        if outside := [year for year in found if not 1 <= year <= 9999]:
            raise DataError(f"{table} has a {role} in the year {outside[0]}. Dates run from year 1 to 9999.")
        years += found
    return [min(years), max(years)] if years else []
