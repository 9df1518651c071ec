"""What the methods that add columns to their input need to know about it."""

from collections.abc import Iterable

import duckdb

from warehouse.engine.render import Name, compose
from warehouse.mining.method import Job


def is_stored(job: Job) -> bool:
    """Whether the input is a table, which gives the same rows in the same order at every scan."""
    if "rowid" in map(str.lower, job.columns):
        return False
    try:
        job.db.relation(compose("select rowid from {}", job.source))
    except duckdb.BinderException:
        return False
    return True


def stored(job: Job) -> Name:
    """The input as a table. A view is run once, so that what was fitted is what gets labelled."""
    return job.source if is_stored(job) else job.db.step("rows", compose("select * from {}", job.source))


def free_names(wanted: Iterable[str], taken: Iterable[str]) -> dict[str, Name]:
    """A name for each new column: the one wanted, with a number after it if that is taken."""
    used = {name.lower() for name in taken}
    given = {}
    for stem in wanted:
        name, number = stem, 1
        while name.lower() in used:
            number += 1
            name = f"{stem}_{number}"
        used.add(name.lower())
        given[stem] = Name(name)
    return given


def renaming_notes(given: dict[str, Name]) -> list[str]:
    return [
        f'The input has a column "{wanted}", so the new one is "{name}".'
        for wanted, name in given.items()
        if name.last != wanted
    ]
