"""Reservoir sampling by Algorithm R (Vitter, 1985), in SQL."""

from pydantic import Field

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import counted
from warehouse.mining.method import Columns, Job, Options, Result, Seed


class Sample(Options):
    main_options = ("size", "by", "seed")

    size: int = Field(ge=1, lt=2**62, description="How many rows to keep; with `by`, of each stratum.")
    by: Columns = Field([], description="Sample each group of these columns on its own.")
    seed: Seed = 0


def sample(job: Job, options: Sample) -> Result:
    """Draw a uniform sample of rows in one pass, overall or from each stratum.

    A declared sample stays uniform over all rows while reading only the new ones.
    """
    draw = compose("1 + hash(hash({}, number, stratum)) % number::ubigint", options.seed)
    slots = reservoir(job, options, draw)
    seen, kept = job.db.rows(render("mining/scaling/reservoir_counts", slots=slots))[0]
    return Result(
        render("mining/scaling/sampled_rows", slots=slots),
        state={"reservoir": compose("select * from {}", slots)},
        notes=[f"Kept {kept:,} of {counted(seen, 'row')}."],
    )


def reservoir(job: Job, options: Sample, draw: Sql) -> Name:
    """Fills the reservoir. `draw` gives the `number`-th row of its `stratum` a random slot from 1 to `number`."""
    item = dict(zip(job.columns, names(job.columns, "source"), strict=True))
    previous = job.previous.get("reservoir") if job.added else None
    if previous:
        types = job.db.columns(compose("select item.* from {}", previous))
        previous = previous if list(types.items()) == list(job.columns.items()) else None
    query = render(
        "mining/scaling/reservoir",
        rows=job.added if previous else job.source,
        previous=previous,
        item=item,
        by=options.by,
        size=options.size,
        draw=draw,
        # A table has a fixed row order. A view has none, nor has a table that each run rebuilds.
        in_table_order=job.target is None and not options.by and job.reads_a_table(),
    )
    return job.db.step("reservoir", query)
