"""Dimensions and facts."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from warehouse.errors import OptionError
from warehouse.project.declaration import Declaration, Described, Several
from warehouse.project.measures import SEMI_ADDITIVE, Measure

DATE = "date"  # the dimension that every warehouse has, and the role that a fact's `time` plays


class Role(Declaration):
    """A reference to a dimension. Columns alone stand for `{columns: …}`."""

    shorthand = "columns"

    dimension: str | None = Field(None, description="The dimension, or `date`. Default: the role's own name.")
    columns: Several[str] = Field(min_length=1, description="The columns that hold its key.")
    prefix: str | None = Field(
        None,
        min_length=1,
        description="What its attributes start with in a wide view. Default: the roles that lead to it.",
    )


class Referrer(Described):
    """A table that refers to dimensions."""

    from_: Several[str] = Field([], alias="from")
    dimensions: dict[str, Role] = Field({}, description="For each role, the columns that hold the dimension's key.")

    @property
    def roles(self) -> dict[str, tuple[str, list[str]]]:
        """Each role's dimension and columns."""
        return {name: (role.dimension or name, role.columns) for name, role in self.dimensions.items()}


class Dimension(Referrer):
    """A dimension: `core.dim_NAME`."""

    from_: Several[str] = Field([], alias="from", description="Its sources or transforms. Without, it is just keys.")
    key: Several[str] = Field(min_length=1, description="The natural key.")
    attributes: Several[str] | None = Field(None, description="The columns to keep. Default: all.")
    history: bool | list[str] = Field(False, description="Keep versions: of all attributes, or of those listed.")
    effective: str | None = Field(
        None,
        description="The column that dates a change. Default: the date in the file's name, else the load's.",
    )
    deletes: bool = Field(False, description="Each file is a whole extract: a key that it lacks was deleted.")
    on_conflict: Literal["stop", "latest", "most_frequent"] = Field(
        "stop", description="What to do with two values for one key and date."
    )
    hierarchy: list[str] = Field(
        [], description="Attributes to drill down through, from the top. Those of a snowflake are `ROLE.ATTRIBUTE`."
    )
    parent: Several[str] = Field([], description="The attribute that holds the key of a member's parent.")

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
        if self.deletes and not self.history:
            raise OptionError("deletes", "a delete ends a version, so this needs `history`.")
        if self.deletes and self.effective:
            raise OptionError("deletes", "a delete is dated by its extract, so this cannot go with `effective`.")
        if self.parent and len(self.parent) != len(self.key):
            raise OptionError("parent", f"give a column for each of: {', '.join(self.key)}.")
        if not self.from_ and (extra := self.model_fields_set - {"key", "hierarchy", "from_", "description"}):
            raise OptionError(min(extra), "this needs `from`.")
        return self

    def attributes_among(self, columns: list[str]) -> list[str]:
        chosen = self.attributes
        if chosen is None:
            chosen = [column for column in columns if column != self.effective and not column.startswith("_file")]
        return [column for column in chosen if column not in self.key]


class Bridge(Declaration):
    """What makes a fact a bridge. `true` stands for one without weights."""

    weight: str | None = Field(
        None, description="A column or an expression by which to split a row among its members. `1` splits it equally."
    )


class Fact(Referrer):
    """A fact: `core.fact_NAME`, and its wide view `core.NAME`."""

    from_: Several[str] = Field(alias="from", min_length=1, description="Its sources or transforms.")
    grain: Several[str] = Field([], description="The columns that identify a row. A later file's row replaces it.")
    time: str | None = Field(None, description="The column that dates a row.")
    measures: dict[str, Measure] = Field({}, description="The numbers to add up, and how.")
    omit: Several[str] = Field([], description="Columns to leave out, such as those a dimension holds.")
    aggregate: bool = Field(False, description="Load at a coarser grain: one row per `grain`, measures added up.")
    retain: str | None = Field(
        None,
        pattern=r"^[1-9]\d{0,3} (day|week|month|quarter|year)s?$",
        description="How long to keep its detail, such as `24 months`. Older periods live on in its aggregates alone.",
    )
    late_rows: Literal["stop", "skip"] = Field(
        "stop", description="What to do with rows that would change a period whose detail is gone."
    )
    bridge: Annotated[
        Bridge | None, BeforeValidator(lambda value: {} if value is True else None if value is False else value)
    ] = Field(
        None, description="It links two dimensions many to many, so that facts which refer to one reach the other."
    )

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
        if self.aggregate and not self.grain:
            raise OptionError("aggregate", "this needs the `grain` to add up to.")
        for name, measure in self.measures.items():
            if measure.aggregate in SEMI_ADDITIVE and not self.time:
                raise OptionError(("measures", name), f"`{measure.aggregate}` needs the fact's `time`.")
        if self.retain and not self.time:
            raise OptionError("retain", "this needs the fact's `time`.")
        if self.bridge and (len(self.dimensions) != 2 or self.time):
            raise OptionError("bridge", "a bridge has exactly two `dimensions`, and no `time`.")
        if self.time and DATE in self.dimensions:
            raise OptionError(("dimensions", DATE), "`time` plays this role already. Give it another name.")
        return self

    @property
    def roles(self) -> dict[str, tuple[str, list[str]]]:
        return super().roles | ({DATE: (DATE, [self.time])} if self.time else {})

    def with_defaults(self) -> Self:
        """A bridge has one row for each pair."""
        pair = [column for role in self.dimensions.values() for column in role.columns]
        return self.model_copy(update={"grain": pair}) if self.bridge and not self.grain else self

    @property
    def keeps_rows_whole(self) -> bool:
        return not self.omit and not self.aggregate
