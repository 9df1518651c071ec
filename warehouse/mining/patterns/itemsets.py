"""Frequent, closed and maximal itemsets."""

from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.engine.render import Sql, compose
from warehouse.mining.method import Job, Result
from warehouse.mining.patterns import listing
from warehouse.mining.patterns.mine import Goal, Mined, mine, nothing_frequent
from warehouse.mining.patterns.options import BasketOptions


class Itemsets(BasketOptions):
    rank_by: Literal["count", "value"] = Field("count", description="What orders the rows, and picks the top.")

    @model_validator(mode="after")
    def _rankable(self) -> Self:
        self.check_ranking(self.rank_by)
        return self


def itemsets(job: Job, options: Itemsets) -> Result:
    """Find the sets of items that are often in the same basket."""
    listing.check_groups(options.by, listing.ITEMSET_COLUMNS)

    def results(trial: Mined) -> Sql:
        return compose("select grp from {}", listing.chosen(trial.query, trial.found.sets))

    max_size = options.max_size if options.kind == "frequent" else None
    mined = mine(job, options, Goal(options.kind, max_size, {}, options.containing), results)
    chosen = listing.chosen(mined.query, mined.found.sets)
    hints = [nothing_frequent(mined)] if listing.is_empty(mined.query, chosen) else []
    return Result(
        listing.listed(mined.query, chosen, top=options.top, rank_by=options.rank_by),
        state=mined.state,
        notes=mined.notes + hints,
    )
