"""What a mining method is: one options class, and one function from a `Job` to a `Result`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import duckdb
from pydantic import Field

from warehouse.engine import parse
from warehouse.engine.names import free_names, match_name, simplified
from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session
from warehouse.errors import OptionError, suggest
from warehouse.project.calendar import Calendar
from warehouse.project.declaration import IS_CONDITION, NAMES_TABLE, Declaration, Several

# Options of these types name columns of the input. They are checked before the method is called,
# and reach it spelled as the input spells them.
NAMES_COLUMNS = object()
Column = Annotated[str, NAMES_COLUMNS]
OptionalColumn = Annotated[str | None, NAMES_COLUMNS]
Columns = Annotated[Several[str], NAMES_COLUMNS]

# An option of this type names another table, or is a SELECT. The method finds it in `Job.tables`.
OptionalTable = Annotated[str | None, NAMES_TABLE]
OptionalCondition = Annotated[str | None, IS_CONDITION]

Seed = Annotated[int, Field(ge=0, lt=2**32, description="The same seed gives the same result.")]

NUMERIC = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "FLOAT", "DOUBLE", "DECIMAL")


class Options(Declaration):
    """The options that every method takes."""

    main_options: ClassVar[tuple[str, ...]] = ()  # the few that `--help` shows first, beside the required ones
    applied_after_fitting: ClassVar[tuple[str, ...]] = ()  # those that may change while a stored fit stays
    repeats_input: ClassVar[bool] = True  # whether the result holds the input's columns, so that all are needed

    where: OptionalCondition = Field(None, description="A SQL condition. Only the rows that meet it are mined.")

    @property
    def conditions(self) -> str:
        """The SQL of all its conditions, a line each."""
        return "\n".join(self.texts_marked(IS_CONDITION).values())

    def in_effect(self) -> dict[str, object]:
        """The values of the options whose defaults depend on other options. The method is given these."""
        return {}

    def named_columns(self, hierarchies: Mapping[str, list[str]]) -> list[str]:
        """The columns that the options name. One that is not set may default to the column of its own name."""
        fields = type(self).model_fields
        values = (getattr(self, option) or option for option in fields if NAMES_COLUMNS in fields[option].metadata)
        return [name for value in values for name in ([value] if isinstance(value, str) else value)]

    def needs_column(self, hierarchies: Mapping[str, list[str]]) -> Callable[[str], bool]:
        """Tells the columns that the method may read. The others need not be typed, joined or sent to a cluster."""
        words = [word for word, _ in parse.calls(self.conditions)]
        names_no_column = "columns" in words or any(sign in self.conditions for sign in "#*")  # as in `#2 > 0`
        if self.repeats_input or names_no_column:
            return lambda column: True
        needed = {simplified(name) for name in (*self.named_columns(hierarchies), *words)}
        return lambda column: simplified(column) in needed


@dataclass(frozen=True)
class Job:
    """One use of a method: its input, and what the run before left."""

    db: Session
    source: Name  # the input, with `where` applied
    columns: Mapping[str, str]  # its columns and their types
    progress: Progress = field(default_factory=Progress)
    tables: Mapping[str, Name] = field(default_factory=dict)  # the other tables that options name, by option

    # The rest is set for declared models only.
    target: Name | None = None  # the table that the main result becomes
    previous: Mapping[str, Name] = field(default_factory=dict)  # last run's sides and state, by their keys
    same_options: bool = False  # whether `previous` was made with the options of this job
    added: Name | None = None  # if the options are the same and `source` has only grown: its new rows

    # The hierarchies among the input's columns, by dimension role, each from its top level down.
    hierarchies: Mapping[str, list[str]] = field(default_factory=dict)
    calendar: Calendar = field(default_factory=Calendar)

    def column(self, option: str, name: str) -> str:
        """A column as the input spells it. Case, spacing and punctuation make no difference."""
        if not (column := match_name(name, self.columns, loosely=True)):
            raise OptionError(option, f'the input has no column "{name}". {suggest(name, self.columns)}')
        return column

    def new_columns(self, wanted: Iterable[str]) -> dict[str, Name]:
        """Names for columns that go beside the input's own. `renaming_notes` tells the user of any clash."""
        return free_names(wanted, self.columns)

    def reads_a_table(self) -> bool:
        """Whether the input is a table, which gives the same rows in the same order at every scan."""
        with suppress(duckdb.BinderException):
            return not match_name("rowid", self.columns) and bool(
                self.db.columns(compose("select rowid from {}", self.source))
            )
        return False

    def materialized(self) -> Name:
        """The input as a table. A view is run once, so that what was fitted is what gets labelled."""
        return (
            self.source
            if self.reads_a_table()
            else self.db.step("input_rows", compose("select * from {}", self.source))
        )

    def is_numeric(self, column: str) -> bool:
        kind = self.columns[column]
        return kind.removeprefix("U").startswith(NUMERIC) and not kind.endswith("]")

    def is_text(self, column: str) -> bool:
        return is_text(self.columns[column])

    def require_numbers(self, option: str, *columns: str) -> None:
        for column in columns:
            if not self.is_numeric(column):
                has_values = self.db.rows(
                    compose("select 1 from {} where {} is not null limit 1", self.source, Name(column))
                )
                held = f"{self.columns[column]}, not numbers" if has_values else "no values"
                raise OptionError(option, f'column "{column}" holds {held}.')


@dataclass(frozen=True)
class Macro:
    """A SQL macro stored beside a model. Its body may read the model's tables."""

    parameters: list[str]
    body: Sql
    returns_table: bool = False


class OnDemand(Mapping[str, Sql]):
    """Side results that are worked out only if somebody asks for them."""

    def __init__(self, makers: Mapping[str, Callable[[], Sql]]) -> None:
        self._makers = makers
        self._made: dict[str, Sql] = {}

    def __getitem__(self, key: str) -> Sql:
        if key not in self._made:
            self._made[key] = self._makers[key]()
        return self._made[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


@dataclass(frozen=True)
class Result:
    """Queries over the job's scratch tables. Only those that somebody wants are run."""

    main: Sql  # becomes MART.NAME
    sides: Mapping[str, Sql] = field(default_factory=dict)  # each becomes MART.NAME_KEY
    macros: Mapping[str, Macro] = field(default_factory=dict)  # each becomes MART.NAME_KEY(…)
    state: Mapping[str, Sql] = field(default_factory=dict)  # kept in meta, for the next run alone
    notes: list[str] = field(default_factory=list)  # hints and counts for the user
    reuses_fit: bool = False  # whether it applied the parameters of an earlier run, and fitted none


def is_text(sql_type: str) -> bool:
    return sql_type == "VARCHAR" or (sql_type.startswith("ENUM(") and not sql_type.endswith("]"))


def renaming_notes(given: Mapping[str, Name]) -> list[str]:
    return [
        f'The input has a column "{wanted}", so the new one is "{name}".'
        for wanted, name in given.items()
        if name.last != wanted
    ]
