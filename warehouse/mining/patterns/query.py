"""What a search is asked, and what it answers."""

from dataclasses import dataclass, field

from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.mining.patterns.baskets import Baskets


@dataclass(frozen=True)
class Query:
    baskets: Baskets
    min_count: int  # a group may need more
    limit: int
    algorithm: str = "auto"
    kind: str = "frequent"
    max_size: int | None = None
    roots: int | None = None  # only itemsets with an item numbered up to this
    progress: Progress = field(default_factory=Progress)

    def sql(self, template: str, **values: object) -> Sql:
        return render(f"mining/patterns/{template}", query=self, baskets=self.baskets, **values)

    def step(self, template: str, **values: object) -> Name:
        return self.baskets.db.step(template, self.sql(template, **values))


@dataclass(frozen=True)
class Found:
    """Itemsets, as rows of id, parent, item, size, count and items.

    Frequent itemsets form a prefix tree: each is its `parent` (0 for none) plus its last `item`, and
    `items` is in rising order. Of closed and maximal ones only id, item, size, count and items are known.
    """

    sets: Name
    count: int
    longest: int

    @classmethod
    def of(cls, db: Session, sets: Name) -> "Found":
        return cls(sets, *db.rows(compose("select count(*), coalesce(max(size), 1) from {}", sets))[0])
