"""The options that `itemsets` and `rules` share."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Columns, OptionalColumn, Seed
from warehouse.mining.patterns.limit import MAX_PATTERNS, MaxPatterns
from warehouse.mining.patterns.thresholds import Share, Support, count_for
from warehouse.project.declaration import Several

MIN_GROUP_COUNT = 3  # with `by`: in a small group, any share of the baskets is one basket


class BasketOptions(Support):
    basket: Columns = Field(
        [],
        description="The columns that identify a basket. By default the column `basket`; "
        "without one, each row of lists or of `columns` is a basket.",
    )
    item: OptionalColumn = Field(
        None, description="The column of items, or of lists of items. By default the column `item`."
    )
    label: OptionalColumn = Field(None, description="A column of names to show in place of the items.")
    columns: Columns = Field(
        [], description="Further columns that give items: one-hot, categorical, or numbers to put in bins."
    )
    own_attributes: bool = Field(
        False,
        description="Keep patterns that pair an item with its own attribute among `columns`, such as its category.",
    )
    bins: int = Field(4, ge=2, le=1000, description="How many bins of equal frequency a numeric column gets.")
    hierarchy: Several[str] = Field(
        [], description="Mine across levels: a dimension's role, or the columns from the top level down."
    )
    level_support: dict[str, Share] = Field(
        {}, description="min_support by level of the hierarchy. An itemset must meet its items' lowest."
    )
    by: Columns = Field(
        [],
        description="Mine each group of rows with the same values here on its own. "
        f"A pattern then needs {MIN_GROUP_COUNT} baskets at any support, unless min_count says otherwise.",
    )
    kind: Literal["frequent", "closed", "maximal"] = Field(
        "frequent",
        description="Closed itemsets have no superset with the same count, maximal ones no frequent superset.",
    )
    algorithm: Literal["auto", "apriori", "eclat", "fpgrowth"] = Field(
        "auto",
        description="All give the same rows. auto and eclat are tuned SQL, apriori is SQL written to be read, "
        "and fpgrowth is compiled.",
    )
    min_size: int = Field(1, ge=1, description="The fewest items in an itemset, or in a whole rule.")
    max_size: int | None = Field(None, ge=1, description="The most items in an itemset, or in a whole rule.")
    containing: Several[str] = Field([], description="Only patterns with at least one of these items.")
    excluding: Several[str] = Field([], description="Leave these items out. Their baskets still count.")
    value: OptionalColumn = Field(None, description="A column of money, to total over each pattern's lines.")
    min_value: Decimal | None = Field(None, description="The minimum value of a pattern.")
    top: int | None = Field(
        None, ge=1, description="Keep this many. With no threshold given, the most frequent are found."
    )
    sample: Share | None = Field(
        None, description="Search this share of the baskets, then verify the counts on all of them."
    )
    seed: Seed = 0
    headroom: Decimal = Field(
        Decimal("0.15"),
        ge=0,
        lt=1,
        description="A declared model keeps counts this far below its threshold, so that runs can update it "
        "incrementally. 0 mines from scratch each time.",
    )
    max_patterns: MaxPatterns = MAX_PATTERNS

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.min_value is not None and not self.value:
            raise OptionError("min_value", "it needs value, the column to total.")
        if self.level_support and not self.hierarchy:
            raise OptionError("level_support", "it needs hierarchy.")
        if self.max_size and self.max_size < self.min_size:
            raise OptionError("max_size", f"it is less than min_size ({self.min_size}).")
        for option, others in _EXCLUSIVE.items():
            for other in others:
                if getattr(self, option) and getattr(self, other):
                    raise OptionError(option, f"it cannot be combined with {other}.")
        if self.kind != "frequent" and (self.hierarchy or self.sample):
            raise OptionError("kind", "only frequent itemsets can be mined with hierarchy or sample.")
        if self.top and not self.has_threshold and (self.sample or self.kind == "maximal"):
            raise OptionError("top", "with sample or maximal itemsets, give min_support or min_count too.")
        return self

    def check_ranking(self, rank_by: str | None) -> None:
        if rank_by == "value" and not self.value:
            raise OptionError("rank_by", "ranking by value needs value, the column to total.")
        if self.finds_threshold and rank_by not in (None, "count"):
            raise OptionError("rank_by", f"the top by {rank_by} needs min_support or min_count as well.")

    def named_columns(self, hierarchies: Mapping[str, list[str]]) -> list[str]:
        levels = [level for name in self.hierarchy for level in (name, *hierarchies.get(name, ()))]
        return [*super().named_columns(hierarchies), *levels]

    @property
    def finds_threshold(self) -> bool:
        """Whether the search lowers the support until it has the top patterns."""
        return bool(self.top) and not self.has_threshold

    def min_count_among(self, total: int) -> int:
        if self.min_support and self.min_count:
            return max(self.min_count, count_for(self.min_support, total))
        return max(self._floor, 1 if self.finds_threshold else super().min_count_among(total))

    @property
    def _floor(self) -> int:
        return MIN_GROUP_COUNT if self.by and not self.min_count else 1

    @property
    def excludes_pairs(self) -> bool:
        """Whether its search can leave out the itemsets that hold certain pairs."""
        return self.kind == "frequent"

    def search_count(self, total: int) -> int:
        """The lowest count that any level of the hierarchy asks for."""
        return min([self.min_count_among(total), *(self.level_count(s, total) for s in self.level_support.values())])

    def level_count(self, share: Decimal, total: int) -> int:
        return max(count_for(share, total), self._floor)


_EXCLUSIVE = {"sample": ["by"], "hierarchy": ["item", "label"]}
