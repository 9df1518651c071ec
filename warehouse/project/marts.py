"""Marts: their tables, models, sources and checks."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from warehouse.engine import parse
from warehouse.engine.render import Sql
from warehouse.errors import OptionError
from warehouse.project.aggregates import Aggregate
from warehouse.project.checks import Check, Reconciliation
from warehouse.project.declaration import Declaration, Described, Origin, Several
from warehouse.project.settings import Engine
from warehouse.project.sources import Source

Kind = Literal["dependent", "independent", "hybrid"]
History = Annotated[
    Several[str], Field(description="The columns that identify a row. Its versions are then kept in `NAME_history`.")
]


@dataclass(frozen=True)
class Query:
    """A SELECT from a project: a transform, a mart's table, or what a model or a check reads."""

    text: str  # as written, so that lines can be counted
    origin: Origin
    # If it calls mining methods: its text with a subquery for each call, which reads what the call reads.
    outline: str | None = None
    lines: tuple[int, ...] = ()  # if it was rendered from a template: the line there of each of its own

    @property
    def plain_text(self) -> str:
        """SQL that a parser takes, to find what it reads."""
        return self.outline or self.text

    @cached_property
    def sql(self) -> Sql:
        """Safe to place in brackets, once `validate` has passed."""
        return Sql(parse.embeddable(self.text))

    @property
    def description(self) -> str:
        """The comments above it, as one line."""
        return parse.comment_text(self.text.partition(self.sql.text)[0])

    def validate(self) -> None:
        try:
            parse.select(self.plain_text)
        except parse.SqlError as error:
            raise self.at(error.line).error(str(error)) from None

    def at(self, line: int) -> Origin:
        line = self.lines[min(line, len(self.lines)) - 1] if self.lines else line
        return Origin(self.origin.file, self.origin.line + line - 1)


def is_parquet(text: str) -> bool:
    """Whether what Spark is to read is a path or a URL, and not a table or a SELECT."""
    is_select = re.match(r"\s*(\(|--|/\* |(select|with|from)\s)", text, re.IGNORECASE)
    return not is_select and ("/" in text or text.lower().endswith(".parquet"))


def history_name(table: str) -> str:
    return f"{table}_history"


class TableSettings(Declaration):
    """What mart.yml says of a table that a .sql file declares."""

    engine: Engine = "duckdb"
    view: bool = Field(False, description="Store it as a view, which is computed whenever it is read.")
    incremental: str | None = Field(
        None, description="A date column of it. Runs redo only the dates whose input has changed."
    )
    history: History = []  # noqa: RUF012

    def model_post_init(self, _: object) -> None:
        if self.view and self.incremental:
            raise OptionError("incremental", "a view stores no rows, so it cannot be incremental.")
        if self.engine == "spark" and (self.view or self.incremental):
            raise OptionError("view" if self.view else "incremental", "this needs the duckdb engine.")


class ModelSettings(Described):
    """What a model says beside its method's options."""

    method: str = Field(description="The mining method.")
    from_: str = Field(alias="from", description="The table or SELECT to mine.")
    on_error: Literal["stop", "keep"] = Field(
        "stop", description="`keep` publishes the previous result, marked stale, when the model fails."
    )
    engine: Engine = "duckdb"
    history: History = []  # noqa: RUF012


@dataclass(frozen=True)
class Model:
    settings: ModelSettings
    options: Declaration
    input: Query
    conditions: list[Query]  # as queries, since a condition can read tables too
    tables: dict[str, Query] = field(default_factory=dict)  # the other tables that it reads, by their options

    @property
    def queries(self) -> list[Query]:
        return [self.input, *self.conditions, *self.tables.values()]


class MartSettings(Described):
    """The settings in mart.yml."""

    kind: Kind = Field(
        "dependent",
        description="What it reads: the core (dependent), its own sources (independent), or both.",
    )
    sources: dict[str, Any] = Field({}, description="Its own sources. Each becomes `MART.NAME`.")
    models: dict[str, Any] = Field({}, description="Its mining models. Each becomes `MART.NAME`.")
    tables: dict[str, TableSettings] = Field({}, description="Settings for the tables of its .sql files, by name.")
    aggregates: dict[str, Any] = Field({}, description="Facts at a coarser grain. Each becomes `MART.NAME`.")
    checks: dict[str, Any] = Field({}, description="Checks that must pass before it is published.")
    reconcile: dict[str, Any] = Field({}, description="Measures to compare with the core.")
    file: str | None = Field(None, min_length=1, description="A DuckDB file in which to publish it alone, too.")

    @model_validator(mode="after")
    def _sources_fit_kind(self) -> Self:
        if self.kind == "dependent" and self.sources:
            raise OptionError("sources", "a dependent mart has none of its own. Declare it hybrid or independent.")
        if self.kind == "independent" and self.aggregates:
            raise OptionError("aggregates", "these read the core, which an independent mart cannot.")
        return self


@dataclass(frozen=True)
class Mart:
    settings: MartSettings
    sources: dict[str, Source] = field(default_factory=dict)
    tables: dict[str, Query] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    aggregates: dict[str, Aggregate] = field(default_factory=dict)
    checks: dict[str, Check] = field(default_factory=dict)
    reconcile: dict[str, Reconciliation] = field(default_factory=dict)

    @property
    def origins(self) -> list[tuple[str, Origin]]:
        """Each table that it declares, and where."""
        own = (*self.sources.items(), *self.aggregates.items(), *self.tables.items())
        models = [(name, model.settings.origin) for name, model in self.models.items()]
        histories = [(history_name(name), origin) for name, (_, origin) in self.histories.items()]
        return [(name, each.origin) for name, each in own] + models + histories  # type: ignore[attr-defined]

    @property
    def histories(self) -> dict[str, tuple[list[str], Origin]]:
        """The tables and models that keep history, each with its key and where that is declared."""
        tables = {
            name: (each.history, self.settings.origin / "tables" / name) for name, each in self.settings.tables.items()
        }
        models = {name: (each.settings.history, each.settings.origin) for name, each in self.models.items()}
        return {name: (key, origin) for name, (key, origin) in (tables | models).items() if key}

    @property
    def kind(self) -> Kind:
        return self.settings.kind
