"""A whole project, and what follows from its declarations taken together."""

from dataclasses import dataclass, field
from pathlib import Path

from warehouse.engine.render import Name
from warehouse.project.checks import Check
from warehouse.project.declaration import Described
from warehouse.project.macros import DeclaredMacro
from warehouse.project.marts import Mart, Query
from warehouse.project.settings import Settings
from warehouse.project.sources import Source
from warehouse.project.star import DATE, Dimension, Fact, Referrer


def staging_table(name: str) -> Name:
    return Name("staging", name)


def dimension_table(name: str) -> Name:
    return Name("core", f"dim_{name}")


def ancestors_table(dimension: str) -> Name:
    return Name("core", f"{dimension}_ancestors")


def retention_step(fact: str) -> Name:
    return Name("core", f"retention of {fact}")


def fact_table(name: str) -> Name:
    return Name("core", f"fact_{name}")


def wide_view(name: str) -> Name:
    return Name("core", name)


def folded(name: Name) -> str:
    """A name as DuckDB compares it: without regard to case."""
    return str(name).lower()


@dataclass(frozen=True)
class Project:
    directory: Path
    settings: Settings
    sources: dict[str, Source] = field(default_factory=dict)
    transforms: dict[str, Query] = field(default_factory=dict)
    dimensions: dict[str, Dimension] = field(default_factory=dict)
    facts: dict[str, Fact] = field(default_factory=dict)
    checks: dict[str, Check] = field(default_factory=dict)
    marts: dict[str, Mart] = field(default_factory=dict)
    macros: dict[str, DeclaredMacro] = field(default_factory=dict)  # by their names in lower case

    @property
    def referrers(self) -> dict[Name, Referrer]:
        """The dimensions and facts, by their tables."""
        return {
            **{dimension_table(name): each for name, each in self.dimensions.items()},
            **{fact_table(name): each for name, each in self.facts.items()},
        }

    @property
    def all_sources(self) -> list[Source]:
        return [*self.sources.values(), *(source for mart in self.marts.values() for source in mart.sources.values())]

    @property
    def descriptions(self) -> list[str | None]:
        """All that becomes a comment in the file."""
        marts, sources = self.marts.values(), self.all_sources
        described: list[Described] = [*sources, *self.referrers.values(), *(mart.settings for mart in marts)]
        described += [column for source in sources for column in source.columns.values()]
        described += [measure for fact in self.facts.values() for measure in fact.measures.values()]
        described += [model.settings for mart in marts for model in mart.models.values()]
        described += [aggregate for mart in marts for aggregate in mart.aggregates.values()]
        queries = [*self.transforms.values(), *(query for mart in marts for query in mart.tables.values())]
        openings = [query.text.partition(query.sql.text)[0] for query in queries]
        return [*(each.description for each in (*described, *self.macros.values())), *openings]  # type: ignore[attr-defined]

    def references(self, dimension: str) -> list[tuple[Name, str]]:
        """Each table that refers to a dimension, with the role in which it does."""
        return [
            (table, role)
            for table, referrer in self.referrers.items()
            for role, (target, _) in referrer.roles.items()
            if target == dimension
        ]

    def reached_from(self, referrer: Referrer) -> list[str]:
        """The declared dimensions that a table refers to, directly or through others."""
        direct = [target for target, _ in referrer.roles.values() if target != DATE]
        further = [each for target in direct for each in self.reached_from(self.dimensions[target])]
        return list(dict.fromkeys(direct + further))

    def aggregates_of(self, fact: str) -> list[Name]:
        aggregates = (
            (Name(mart, name), each)
            for mart, declared in self.marts.items()
            for name, each in declared.aggregates.items()
        )
        return [name for name, each in aggregates if each.fact == fact]

    def facts_from(self, source: str) -> dict[str, Fact]:
        return {name: fact for name, fact in self.facts.items() if source in fact.from_}

    def dimensions_from(self, source: str) -> list[Dimension]:
        return [dimension for dimension in self.dimensions.values() if source in dimension.from_]

    def key_of(self, source: str) -> list[str]:
        """What identifies a source's rows: its own key, or else the grain of a fact that takes them whole."""
        grains = (fact.grain for fact in self.facts_from(source).values() if fact.keeps_rows_whole and fact.grain)
        return self.sources[source].key or next(grains, [])

    def day_of(self, source: str) -> str | None:
        """The column that dates a source's rows."""
        declared = self.sources[source]
        times = (fact.time for fact in self.facts_from(source).values() if fact.time)
        return declared.day or next(times, None) or only_time_column(declared)


def only_time_column(source: Source) -> str | None:
    times = [name for name, column in source.output.items() if column.is_dated]
    return times[0] if len(times) == 1 else None
