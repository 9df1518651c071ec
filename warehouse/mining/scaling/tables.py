"""Gives the methods that scan their input twice the same rows in the same order."""

import duckdb

from warehouse.engine.render import Name, compose
from warehouse.mining.method import Job


def is_table(job: Job) -> bool:
    """Whether the input is a table, which gives the same rows in the same order at every scan."""
    if "rowid" in map(str.lower, job.columns):
        return False
    try:
        job.db.columns(compose("select rowid from {}", job.source))
    except duckdb.BinderException:
        return False
    return True


def materialized(job: Job) -> Name:
    """The input as a table. A view is run once, so that what was fitted is what gets labelled."""
    return job.source if is_table(job) else job.db.step("input_rows", compose("select * from {}", job.source))
