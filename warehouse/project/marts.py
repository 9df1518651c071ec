"""Marts: their tables, models, sources and checks."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from warehouse.engine.render import Sql
from warehouse.errors import OptionError
from warehouse.project.checks import Check
from warehouse.project.declaration import Declaration, Origin
from warehouse.project.sources import Source

Kind = Literal["dependent", "independent", "hybrid"]


@dataclass(frozen=True)
class Query:
    """A SELECT from a project: a transform, a mart's table, or what a model or a check reads."""

    sql: Sql
    text: str  # as written, so that lines can be counted
    origin: Origin


class ModelSettings(Declaration):
    """What a model says beside its method's options."""

    method: str = Field(description="The mining method.")
    from_: str = Field(alias="from", description="The table or SELECT to mine.")
    on_error: Literal["stop", "keep"] = Field(
        "stop", description="`keep` publishes the previous result, marked stale, when the model fails."
    )


@dataclass(frozen=True)
class Model:
    settings: ModelSettings
    options: Declaration
    input: Query
    where: Query | None  # as a query, since a condition can read tables too

    @property
    def queries(self) -> list[Query]:
        return [self.input, *([self.where] if self.where else [])]


class MartSettings(Declaration):
    """The settings in mart.yml."""

    kind: Kind = Field(
        "dependent",
        description="What it reads: the core (dependent), its own sources (independent), or both.",
    )
    sources: dict[str, Any] = Field({}, description="Its own sources. Each becomes `MART.NAME`.")
    models: dict[str, Any] = Field({}, description="Its mining models. Each becomes `MART.NAME`.")
    checks: dict[str, Any] = Field({}, description="Checks that must pass before it is published.")

    @model_validator(mode="after")
    def _sources_fit_kind(self) -> Self:
        if self.kind == "dependent" and self.sources:
            raise OptionError("sources", "a dependent mart has none of its own. Declare it hybrid or independent.")
        return self


@dataclass(frozen=True)
class Mart:
    settings: MartSettings
    sources: dict[str, Source] = field(default_factory=dict)
    tables: dict[str, Query] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    checks: dict[str, Check] = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        return self.settings.kind
