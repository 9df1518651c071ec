"""Finds the columns that merely describe the item, as a category does. A rule from one to the other is a tautology."""

from itertools import permutations

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.mining.method import Job
from warehouse.mining.patterns.item_source import ItemSource

MIN_DETERMINED_SHARE = 0.9  # of the lines; less than all, since a few products change their category


def attribute_table(
    job: Job, basket: list[str], item_sources: list[ItemSource], columns: list[ItemSource]
) -> Name | None:
    """The (owner, value) of the attributes among `columns`. `item_sources` are the item, or a hierarchy's levels.

    An attribute may own another, as a category does its department.
    """

    def determines(owner: ItemSource, value: ItemSource) -> bool:
        key = compose("row({})", names(basket, "line")) if basket else Sql("row_number() over ()")
        query = render("mining/patterns/is_attribute", rows=job.source, basket=key, owner=owner.key, value=value.key)
        [(share, belongs_to_baskets)] = job.db.rows(query)
        return bool(share and share >= MIN_DETERMINED_SHARE and not belongs_to_baskets)

    if not item_sources or item_sources[-1].is_list:
        return None
    *upper_levels, item = item_sources
    attributes = [column for column in columns if determines(item, column)]
    if not attributes:
        return None
    pairs = [(item, attribute) for attribute in attributes]
    pairs += [
        pair
        for pair in permutations([*upper_levels, *attributes], 2)
        if not (pair[0].level and pair[1].level) and determines(*pair)
    ]
    return job.db.step("attributes", render("mining/patterns/attributes", rows=job.source, pairs=pairs))
