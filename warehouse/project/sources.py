"""Sources: which files to read, how they are written, and which columns to take."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from warehouse.engine.render import Sql
from warehouse.errors import suggest
from warehouse.project.declaration import Declaration, Several

TYPES = ["text", "integer", "decimal(p,s)", "double", "boolean", "date", "time", "timestamp", "timestamptz"]
FILE_DATE = "_file_date"


class Column(Declaration):
    """One column of a source. A type alone stands for `{type: …}`."""

    type: str = Field(description=f"One of: {', '.join(TYPES)}.")
    from_: str | None = Field(None, alias="from", description="Its name in the header, if that differs.")
    sql: str | None = Field(None, description="Derives it from the other columns, by a SQL expression.")
    optional: bool = Field(False, description="A file may lack it; its rows then hold NULL.")

    @model_validator(mode="before")
    @classmethod
    def _from_type_alone(cls, settings: Any) -> Any:
        return {"type": settings} if isinstance(settings, str) else settings

    @field_validator("type")
    @classmethod
    def _known_type(cls, text: str) -> str:
        name = text.lower().replace(" ", "")
        if match := re.fullmatch(r"decimal\((\d+),(\d+)\)", name):
            if not (1 <= int(match[1]) <= 38 and int(match[2]) <= int(match[1])):
                raise ValueError(
                    f"{text} is out of range: it takes 1 to 38 digits, and no more decimals than that."
                )
        elif name not in TYPES or name == "decimal(p,s)":
            raise ValueError(f'"{text}" is not a type. {suggest(text, TYPES)}')
        return name

    @property
    def sql_type(self) -> Sql:
        return Sql({"text": "varchar", "integer": "bigint"}.get(self.type, self.type))


class FileFormat(Declaration):
    """How a file is written. What is left out is worked out from the file, where that is certain."""

    delimiter: str | None = Field(None, description="The character between fields.")
    encoding: str | None = Field(None, description="The text encoding, such as `cp1252`.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    date_format: str | None = Field(None, description="How dates are written, such as `%d/%m/%Y`.")
    header: bool | None = Field(None, description="Whether a row names the columns.")
    max_rejects: int = Field(0, ge=0, description="How many bad rows one run may set aside.")


class Source(FileFormat):
    """A set of files with the same meaning."""

    path: Several[str] = Field(description="Its files: one or more patterns, relative to the project.")
    columns: dict[str, Column] = Field(min_length=1, description="The columns to load, matched by name.")
    key: Several[str] = Field([], description="Columns that identify a row. A later file's row replaces it.")
    on_change: Literal["replace", "append"] | None = Field(
        None,
        description="Whether a loaded file that has lost rows is a correction or a new batch.",
    )
    replace_by: Literal["day"] | None = Field(
        None, description="A later file replaces the days it has rows for."
    )
    day: str | None = Field(None, description="The column that dates a row. Default: its fact's `time`.")
    overlap: Literal["stop", "keep"] = Field(
        "stop", description="What to do with a file that largely repeats rows of another."
    )

    @property
    def output(self) -> dict[str, Column]:
        """The columns that its rows have once loaded."""
        return self.columns
