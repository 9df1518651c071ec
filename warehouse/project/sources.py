"""Sources: which files to read, how they are written, and which columns to take."""

import codecs
import datetime as dt
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from warehouse.engine.names import simplified
from warehouse.engine.render import Sql
from warehouse.errors import OptionError, suggest
from warehouse.project.declaration import Declaration, Described, Several, TimeZone

TYPES = ["text", "integer", "decimal(p,s)", "double", "boolean", "date", "time", "timestamp", "timestamptz"]
FILE_DATE = "_file_date"
RESERVED = ("_file", "_flaw", "_row")  # the intake's own columns
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
STATISTICS = ("mean", "median", "mode")


def _as_written(value: Any) -> Any:
    """YAML reads `true`, `NULL` and `2024-01-31` as values, where a file's text is meant."""
    if value is None:
        return "NULL"
    return str(value).lower() if isinstance(value, bool | dt.date) else value


def _checked_date_format(text: str) -> str:
    if not re.search(r"%-?[YyGcxHI]", text):
        raise ValueError(f'"{text}" is not a date format. Write it with % codes, such as %d/%m/%Y or %m/%d/%y.')
    return text


Written = Annotated[str, BeforeValidator(_as_written)]
DateFormat = Annotated[str, AfterValidator(_checked_date_format)]


class Constant(Declaration):
    """A value to fill with, for when it is spelled like a statistic."""

    value: Written = Field(description="The value.")


class Column(Described):
    """One column of a source. A type alone stands for `{type: …}`."""

    shorthand = "type"

    type: str = Field(description=f"One of: {', '.join(TYPES)}.")
    from_: str | Annotated[list[str], Field(min_length=1)] | None = Field(
        None, alias="from", description="Its name in the header, if that differs, or a list of the names it has had."
    )
    sql: str | None = Field(None, description="Derives it from the other columns, by a SQL expression.")
    optional: bool = Field(False, description="A file may lack it; its rows then hold NULL.")
    round: bool = Field(False, description="Round digits that the type has no room for, instead of rejecting.")
    date_format: DateFormat | None = Field(None, description="How its dates are written, if not as the rest.")
    extract: Literal["currency"] | None = Field(
        None, description="Read only the currency of the amounts in `from`, which may then be in several."
    )
    trim: bool = Field(True, description="Take spaces off both ends of text, and compose its accents.")
    case: Literal["lower", "upper"] | None = Field(None, description="Put text in this case.")
    map: dict[Written, Written | None] = Field(
        {}, description="Values to replace, after `trim` and `case` and before the cast."
    )
    fill: Constant | Written | None = Field(
        None,
        description="Replaces NULL: a constant, or the file's `mean`, `median` or `mode`. Adds `NAME_filled`.",
    )

    @field_validator("type")
    @classmethod
    def _known_type(cls, text: str) -> str:
        name = text.lower().replace(" ", "")
        if match := re.fullmatch(r"decimal\((\d+),(\d+)\)", name):
            if not (1 <= int(match[1]) <= 38 and int(match[2]) <= int(match[1])):
                raise ValueError(f"{text} is out of range: it takes 1 to 38 digits, and no more decimals than that.")
        elif name not in TYPES or name == "decimal(p,s)":
            raise ValueError(f'"{text}" is not a type. {suggest(text, TYPES)}')
        return name

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.sql is not None:
            for setting in ("from_", "date_format", "extract", "case", "map"):
                if getattr(self, setting):
                    raise OptionError(setting.rstrip("_"), "this is for columns that are read, not with `sql`.")
        if self.extract and self.type != "text":
            raise OptionError("extract", "a currency is text. Declare this column so.")
        if self.statistic in ("mean", "median") and not self.is_number:
            raise OptionError("fill", f"a {self.type} column has no {self.fill}. Use mode, or a constant.")
        return self

    def headers(self, name: str) -> list[str]:
        """The names under which a file may have this column, if it is declared as `name`."""
        return self.from_ if isinstance(self.from_, list) else [self.from_ or name]

    @property
    def is_number(self) -> bool:
        return self.type == "double" or self.scale is not None

    @property
    def is_dated(self) -> bool:
        return self.type in ("date", "timestamp", "timestamptz")

    @property
    def scale(self) -> int | None:
        """How many decimals it holds, if it is an exact number."""
        if self.type.startswith("decimal"):
            return int(self.type[:-1].partition(",")[2])
        return 0 if self.type == "integer" else None

    @property
    def statistic(self) -> str | None:
        """The statistic that fills it, if one does."""
        return self.fill if isinstance(self.fill, str) and self.fill in STATISTICS else None

    @property
    def sql_type(self) -> Sql:
        return Sql({"text": "varchar", "integer": "bigint"}.get(self.type, self.type))


class Unpivot(Declaration):
    """Turns a table with a column for each month, or the like, into one with a row for each."""

    name: str = Field(min_length=1, description="The new column that holds the headers of those columns.")
    value: str = Field(min_length=1, description="The new column that holds their cells.")
    columns: Several[Written] | None = Field(
        None, description="Names or patterns of those columns. Default: the periods, or else the last run of numbers."
    )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if simplified(self.name) == simplified(self.value):
            raise OptionError("value", "this is the same as `name`. Give the two columns different names.")
        return self


class FileFormat(Declaration):
    """How a file is written. What is left out is worked out from the file, where that is certain."""

    delimiter: str | None = Field(None, description="The character between fields.")
    encoding: str | None = Field(None, description="The text encoding, such as `cp1252`.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    date_format: DateFormat | None = Field(None, description="How dates are written, such as `%d/%m/%Y`.")
    timezone: TimeZone | None = Field(
        None, description="The zone of times that name none, such as `Europe/Oslo`. Default: the project's."
    )
    nulls: Several[Written] | None = Field(None, description="Words that stand for a missing value.")
    header: bool | None = Field(None, description="Whether a row names the columns.")
    header_rows: int | None = Field(None, ge=1, le=2, description="How many rows the header takes.")
    skip_lines: int | None = Field(None, ge=0, le=10**9, description="How many lines stand above the table.")
    sheet: Several[Written] | None = Field(
        None, description="Names or patterns of a workbook's sheets to read. Default: the one that has the columns."
    )
    member: Several[Written] | None = Field(
        None, description="Names or patterns of a zip archive's files to read. Default: the one that has the columns."
    )
    unpivot: Unpivot | None = Field(None, description="Turns columns into rows: `name=month,value=amount` as a flag.")
    quote: Literal["double", "single", "backslash", "none"] = Field(
        "double", description="How fields are quoted. `backslash` is double quotes, escaped by a backslash."
    )
    find_totals: bool = Field(True, description="Leave out rows that only total the others.")
    layout: Literal["table", "baskets", "sequences"] = Field(
        "table", description="What a line holds: a row, a basket's items, or a sequence in SPMF form."
    )
    max_rejects: int = Field(0, ge=0, le=10**12, description="How many bad rows one run may set aside.")

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, text: str | None) -> str | None:
        text = text and {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
        if text is not None and (len(text) != 1 or text in '"\r\n\0'):
            raise ValueError(f"{text!r} cannot stand between fields. Give one character, `tab` or `space`.")
        return text

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f'"{name}" is not an encoding. Try utf-8, utf-16 or cp1252.') from None
        return name and codecs.lookup(name).name


class Source(FileFormat, Described):
    """A set of files with the same meaning."""

    path: Several[str] = Field(min_length=1, description="Its files: one or more patterns, relative to the project.")
    columns: dict[str, Column] = Field(min_length=1, description="The columns to load, matched by name.")
    key: Several[str] = Field([], description="Columns that identify a row. A later file's row replaces it.")
    immutable: Several[str] = Field(
        [], description="Columns that never change for a key. A later row that differs in one stops the run."
    )
    on_change: Literal["replace", "append"] | None = Field(
        None,
        description="Whether a loaded file that has lost rows is a correction or a new batch.",
    )
    order_by: str | None = Field(
        None, description="Of the rows with one key, the one with the greatest value in this column wins."
    )
    file_order: Literal["name", "modified"] | None = Field(
        None, description="Order its files by name, or by modification time. Default: by what names and runs prove."
    )
    replace_by: Literal["day", "part_day", "whole_day"] | None = Field(
        None, description="A later file replaces the days it has rows for: from its first time to its last, or whole."
    )
    day: str | None = Field(None, description="The column that dates a row. Default: its fact's `time`.")
    overlap: Literal["stop", "keep"] = Field(
        "stop", description="What to do with files that share a stretch of rows, or repeat the keys of a lookup."
    )
    distinct: bool = Field(False, description="Load a row once, however often one file repeats it.")

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        taken = {f"{name}_filled".lower() for name, column in self.columns.items() if column.fill is not None}
        for name in self.columns:
            if not name or name.lower() in taken or name.lower() in RESERVED:
                raise OptionError(("columns", name), "this name is taken. Choose another, and use `from`.")
            taken.add(name.lower())
        if not self.headers:
            raise OptionError("columns", "every column is derived. Declare those that they are derived from.")
        return self

    @model_validator(mode="after")
    def _unpivoted_columns_are_declared(self) -> Self:
        declared = {simplified(header) for headers in self.headers.values() for header in headers}
        for setting, name in self.unpivot.model_dump(exclude={"columns"}).items() if self.unpivot else ():
            if simplified(name) not in declared:
                raise OptionError(("unpivot", setting), f'"{name}" is not declared. Add it to `columns`.')
        return self

    @property
    def headers(self) -> dict[str, list[str]]:
        """The names that each column may have in a file. Derived columns are left out."""
        return {name: column.headers(name) for name, column in self.columns.items() if column.sql is None}

    @property
    def output(self) -> dict[str, Column]:
        """The columns that its rows have once loaded."""
        return with_flags(self.columns)


def with_flags(columns: dict[str, Column]) -> dict[str, Column]:
    """The columns, with a flag after each that is filled."""
    output = {}
    for name, column in columns.items():
        output[name] = column
        if column.fill is not None:
            output[f"{name}_filled"] = Column.parse("boolean")
    return output
