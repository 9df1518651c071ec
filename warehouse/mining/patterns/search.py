"""The parameters of a search for itemsets, and its result."""

from dataclasses import dataclass, field

from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.mining.patterns.baskets import Baskets

TREE_COLUMNS = "id, parent, item, size, count, items"


@dataclass(frozen=True)
class Search:
    baskets: Baskets
    min_count: int  # a group may need more
    max_patterns: int
    algorithm: str = "auto"
    kind: str = "frequent"
    max_size: int | None = None
    last_required_item: int | None = None  # if set, every itemset needs an item numbered up to this
    progress: Progress = field(default_factory=Progress)
    raised_thresholds: Name | None = None  # if some groups are searched at a higher count than the options give

    @property
    def thresholds(self) -> Name:
        return self.raised_thresholds or self.baskets.thresholds

    @property
    def db(self) -> Session:
        return self.baskets.db

    def sql(self, template: str, **values: object) -> Sql:
        return render(f"mining/patterns/{template}", search=self, baskets=self.baskets, **values)

    def step(self, template: str, label: str | None = None, **values: object) -> Name:
        """Stores a template's rows in a scratch table, named after the template unless there is a `label`."""
        return self.db.step(label or template.rpartition("/")[2], self.sql(template, **values))

    def view(self, template: str, **values: object) -> Name:
        return self.db.view(template, self.sql(template, **values))

    def union(self, label: str, tables: list[Name], columns: str = TREE_COLUMNS) -> Name:
        parts = (compose("select {} from {}", Sql(columns), table).text for table in tables)
        return self.db.view(label, Sql("\nunion all\n".join(parts)))


@dataclass(frozen=True)
class ItemsetTable:
    """Itemsets, as rows of `TREE_COLUMNS`.

    Frequent itemsets form a prefix tree: each is its `parent` (0 for none) plus its last `item`, and `items` is in
    ascending order. Siblings are itemsets with the same parent. Closed and maximal itemsets have no usable `parent`.
    """

    table: Name
    count: int
    max_size: int
    is_textbook: bool = False  # whether plain Apriori found them, so that rules should be plain SQL too
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, db: Session, table: Name) -> "ItemsetTable":
        return cls(table, *db.rows(compose("select count(*), coalesce(max(size), 1) from {}", table))[0])


def level_name(adjective: str, size: int) -> str:
    """The name of a step that holds itemsets of one size.

    >>> level_name("frequent", 2), level_name("candidate", 4)
    ('frequent_pairs', 'candidate_4_itemsets')
    """
    return f"{adjective}_" + {1: "items", 2: "pairs", 3: "triples"}.get(size, f"{size}_itemsets")
