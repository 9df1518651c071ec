"""Finds what the answer of some SQL depends on beside its tables: the clock, and the users' own macros.

DuckDB's catalog says which functions read the clock, so no list of them is kept here.
"""

import datetime as dt
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple

import duckdb

from warehouse.engine import parse
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.pipeline.cache import Cache
from warehouse.project.macros import DeclaredMacro
from warehouse.state.records import Records, SqlEnvironment

Clock = Literal["date", "time"]


class Builtins(NamedTuple):
    names: list[str]
    clock_functions: dict[str, tuple[Clock, int]]  # what each reads, and with how many arguments
    clock_keywords: dict[str, Clock]  # those that are written without brackets
    macros: dict[str, str]  # with their definitions
    random: list[str]  # those that may give another value at each call


class Functions:
    """The functions that SQL can call in the published file."""

    def __init__(
        self,
        db: Session,
        records: Records,
        cache: Cache,
        *,
        has_file: bool,
        declared: Mapping[str, DeclaredMacro] | None = None,
    ) -> None:
        self._db, self._records, self._cache, self._has_file = db, records, cache, has_file
        self._declared = {f"main.{name}": macro.definition for name, macro in (declared or {}).items()}

    def environment(self, sql: str) -> SqlEnvironment:
        macros: dict[str, str] = {}
        clocks = set(self._clocks(sql, macros, set()))
        unparsed = (body for name, body in macros.items() if name not in self._declared)  # whose tables are unknown
        reads_tables = any(word == "select" for body in unparsed for word, _ in parse.calls(body))
        return SqlEnvironment(
            today=self.today if clocks == {"date"} else None,
            macros=dict(sorted(macros.items())),
            is_volatile="time" in clocks or reads_tables,
        )

    def is_builtin(self, name: str) -> bool:
        return name.lower() in self._builtin_names

    def is_random(self, sql: str) -> bool:
        return any(word in self._builtins.random for word, arguments in parse.calls(sql) if arguments is not None)

    @cached_property
    def users_macros(self) -> dict[str, str]:
        """The macros in the file that no run made: their definitions, by their full names in lower case."""
        ours = {output.key for record in self._records.values() for output in record.outputs}
        found = self._db.rows(render("pipeline/macros")) if self._has_file else []
        return {name: definition for name, definition in found if (True, name) not in ours}

    def _clocks(self, sql: str, macros: dict[str, str], expanded: set[str]) -> Iterator[Clock]:
        """Follows macros into their definitions, and adds those of users to `macros`."""
        for word, arguments in parse.calls(sql):
            builtins = self._builtins
            if arguments is None:
                yield from [builtins.clock_keywords[word]] if word in builtins.clock_keywords else []
            elif word in builtins.clock_functions:
                clock, most_arguments = builtins.clock_functions[word]
                yield from [clock] if arguments <= most_arguments else []  # `born.age()` has one before the dot
            elif word not in expanded:
                expanded.add(word)
                own = {} if word in self._builtin_names else self._users_macros_called(word)
                macros |= own
                yield from self._clocks("\n".join([builtins.macros.get(word, ""), *own.values()]), macros, expanded)

    def _users_macros_called(self, word: str) -> dict[str, str]:
        return {name: body for name, body in (self.users_macros | self._declared).items() if name.endswith(f".{word}")}

    @cached_property
    def today(self) -> dt.date:
        today: dt.date = self._db.value(Sql("select current_date"))
        return today

    @cached_property
    def _builtin_names(self) -> set[str]:
        return set(self._builtins.names)

    @cached_property
    def _builtins(self) -> Builtins:
        if cached := self._cache.read("functions").get(duckdb.__version__):
            return Builtins(*cached)
        builtins = _ask_duckdb(self._db)
        self._cache.write("functions", {duckdb.__version__: builtins})
        return builtins


def _ask_duckdb(db: Session) -> Builtins:
    rows = db.rows(render("pipeline/functions"))
    functions = {name: (clock, arguments) for name, clock, arguments, *_ in rows if clock}
    keywords = {}
    for name, (clock, _) in functions.items():
        # The SQL standard's names, such as `localtime`, are those of DuckDB's functions, less a prefix.
        for word in {name, name.removeprefix("get_"), name.removeprefix("current_")}:
            with suppress(duckdb.BinderException):
                db.rows(compose("select {} limit 0", Name(word)))
                keywords[word] = clock
    macros = {name: definition for name, _, _, definition, _ in rows if definition}
    random = [name for name, *_, is_random in rows if is_random]
    return Builtins([name for name, *_ in rows], functions, keywords, macros, random)
