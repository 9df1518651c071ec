"""Frequent, closed and maximal itemsets."""

from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.engine.render import Name, compose
from warehouse.mining.method import Job, Result
from warehouse.mining.patterns.listing import ITEMSET_COLUMNS, check_group_names, itemset_rows, select_itemsets
from warehouse.mining.patterns.mine import Mined, Requirements, mine, nothing_frequent
from warehouse.mining.patterns.options import BasketOptions


class Itemsets(BasketOptions):
    main_options = ("basket", "item", "min_support", "kind", "max_size", "top")

    rank_by: Literal["count", "value"] = Field("count", description="What orders the rows, and picks the top.")

    @model_validator(mode="after")
    def _check_rank_by(self) -> Self:
        self.check_ranking(self.rank_by)
        return self


def itemsets(job: Job, options: Itemsets) -> Result:
    """Find the sets of items that are often in the same basket."""
    check_group_names(options.by, ITEMSET_COLUMNS)

    def patterns(mined: Mined) -> Name:
        return select_itemsets(mined.search, mined.itemsets.table)

    max_size = options.max_size if options.kind == "frequent" else None
    mined = mine(job, options, Requirements(options.kind, max_size, options.containing), patterns)
    selected = patterns(mined)
    hints = [] if job.db.rows(compose("select 1 from {} limit 1", selected)) else [nothing_frequent(mined)]
    return Result(
        itemset_rows(mined.search, selected, top=options.top, rank_by=options.rank_by),
        state=mined.state,
        notes=[*mined.notes, *mined.itemsets.notes, *hints],
    )
