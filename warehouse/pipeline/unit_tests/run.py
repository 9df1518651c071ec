"""Runs unit tests. Those with the same variables share a database in memory, since each replaces all that it reads."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import duckdb

from warehouse.engine import parse
from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose, names
from warehouse.engine.session import translate_sql_errors
from warehouse.errors import OptionError, UsageError, WarehouseError, suggest
from warehouse.mining import registry
from warehouse.pipeline import graph
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.steps.base import AnyStep
from warehouse.pipeline.steps.macros import DeclaredMacroStep
from warehouse.pipeline.steps.query import QueryStep
from warehouse.pipeline.steps.source import SourceStep
from warehouse.pipeline.table_functions import TableFunctions
from warehouse.pipeline.unit_tests import fixtures
from warehouse.pipeline.unit_tests.empty_star import build_empty
from warehouse.pipeline.unit_tests.outcome import TestOutcome
from warehouse.project.files import ProjectFiles
from warehouse.project.invocation import Invocation
from warehouse.project.load import load_project
from warehouse.project.method_calls import Methods
from warehouse.project.project import Project, folded, wide_view
from warehouse.project.reads import DeclaredTables, scope_of
from warehouse.project.unit_tests import UnitTest, read_unit_tests
from warehouse.state.records import AGGREGATE, MACROS


def run_tests(directory: Path, invocation: Invocation, select: Sequence[str]) -> list[TestOutcome]:
    tests = _selected(read_unit_tests(ProjectFiles(directory, invocation)), select)
    outcomes: dict[str, TestOutcome] = {}
    for variables in {ascii(test.vars): test.vars for test in tests.values()}.values():
        own = replace(invocation, vars={**invocation.vars, **variables})
        alike = {name: test for name, test in tests.items() if test.vars == variables}
        try:
            project = load_project(directory, Methods(registry.FUNCTIONS, registry.options_of), own)
        except OptionError as error:
            raise (next(iter(alike.values())).origin / "vars").error(error.problem) if variables else error from None
        with closing(_Sandbox(project, Cache(directory, own))) as sandbox:
            outcomes |= {name: sandbox.run(name, test) for name, test in alike.items()}
    return [outcomes[name] for name in tests]


def _selected(tests: Mapping[str, UnitTest], select: Sequence[str]) -> dict[str, UnitTest]:
    """By a test's name, its table's, or that table's schema."""
    if not tests:
        raise UsageError("There are no tests. Declare some under `tests:` in tests/NAME.yml.")
    aliases = {name: {name.lower(), test.table.lower(), *test.table.lower().split(".")} for name, test in tests.items()}
    for wanted in (each for each in select if not any(each.lower() in known for known in aliases.values())):
        raise OptionError("select", f'no test is called "{wanted}". {suggest(wanted, tests)}')
    return {name: test for name, test in tests.items() if not select or aliases[name] & {*map(str.lower, select)}}


class _Sandbox:
    """The project's tables, with their types and no rows. Those that a mining method gives are left out."""

    def __init__(self, project: Project, cache: Cache) -> None:
        self.project, self.db = project, project.settings.session()
        self.tables = DeclaredTables(project)
        self.steps = graph.steps_of(project, self.tables)
        self.queries = {step.key: step for step in self.steps if isinstance(step, QueryStep)}
        built: dict[str, AnyStep] = {}
        for step in self.steps:
            is_plain = isinstance(step, SourceStep | DeclaredMacroStep) or step.kind in (AGGREGATE, MACROS)
            if (is_plain or step.name.parts[0] in graph.STAR_SCHEMAS) and built.keys() >= {*map(folded, step.inputs)}:
                built[step.key] = step
        build_empty(self.db, project, list(built.values()), cache)
        self.types: dict[str, dict[str, str] | None] = {}  # of the tables that tests have given, as they were before
        self.views = {folded(wide_view(name)) for name in project.facts}
        for mart in project.marts:
            self.db.run(compose("create schema if not exists {}", Name(mart)))
        self.later = [step for step in self.steps if step.key not in built]
        for step in self.later:
            with suppress(duckdb.Error):
                self._describe(step)

    def close(self) -> None:
        self.db.close()

    def run(self, name: str, test: UnitTest) -> TestOutcome:
        try:
            step = self._step_of(test)
            with self.db.scope(), translate_sql_errors(str(test.origin)):
                given = {folded(self._give(step, table, test)) for table in test.given}
                for later in (each for each in self.later if isinstance(each, DeclaredMacroStep)):
                    with suppress(duckdb.Error):
                        self._describe(later)
                self._compute(step, given, test)
                types = fixtures.compared_types(self.db.columns(step.name))
                expected = fixtures.typed_rows(
                    self.db, test.expect, types, test.origin / "expect", self.project.directory
                )
                return TestOutcome(name, str(step.name), *fixtures.differences(self.db, step.name, expected))
        except WarehouseError as error:
            return TestOutcome(name, test.table, error=str(error))

    def _describe(self, step: AnyStep) -> None:
        if isinstance(step, DeclaredMacroStep):
            self.db.run(compose("create macro if not exists {}{}", step.name, Sql(step.macro.definition)))
        elif isinstance(step, QueryStep) and not step.query.outline:
            self._store(step)

    def _step_of(self, test: UnitTest) -> QueryStep[object]:
        named = str(parse.table_name(test.table) or test.table).lower()
        matches = [step for key, step in self.queries.items() if named in (key, step.name.last.lower())]
        if len(matches) != 1:
            problem = f'there is no one transform or mart table "{test.table}". {suggest(test.table, self.queries)}'
            raise (test.origin / "table").error(problem)
        return matches[0]

    def _give(self, tested: QueryStep[object], text: str, test: UnitTest) -> Name:
        """Puts a fixture in the place of a table or a view."""
        db, origin = self.db, test.origin / "given" / text
        table = parse.table_name(text) or Name(*text.split(".", 1))
        table = table if len(table.parts) > 1 else Name(tested.name.parts[0], table.last)
        if folded(table) not in (read := self._all_read(tested)):
            raise origin.error(f"{tested.name} does not read {table}. {suggest(str(table), read)}")
        types = self.types.setdefault(folded(table), db.columns(table) if db.exists(table) else None)
        rows = fixtures.typed_rows(db, test.given[text], types, origin, self.project.directory)
        columns = names(types or db.columns(rows))
        rows = db.step("given", compose("(from {} limit 0) union all by name from {}", table if types else rows, rows))
        db.run(compose("drop {} if exists {}", Sql("view" if folded(table) in self.views else "table"), table))
        db.run(compose("create table {} as select {} from {}", table, columns, rows))
        self.views.discard(folded(table))
        return table

    def _read_by(self, step: QueryStep[object]) -> list[str]:
        return [*map(folded, self.tables.named_in(step.query, scope_of(self.project, step.name)))]

    def _all_read(self, step: QueryStep[object]) -> list[str]:
        direct = self._read_by(step)
        return [*direct, *(each for key in direct if key in self.queries for each in self._all_read(self.queries[key]))]

    def _compute(self, step: QueryStep[object], given: set[str], test: UnitTest) -> None:
        """A table that is not given is computed from what it reads, if SQL declares it."""
        for key in (key for key in self._read_by(step) if key not in given):
            if key not in self.queries:
                raise (test.origin / "given").error(f"{step.name} reads {key}. Give its rows, or [] for none.")
            self._compute(self.queries[key], given, test)
        with translate_sql_errors(f"{step.name} ({step.origin.file})"):
            self._store(step)
        given.add(step.key)

    def _store(self, step: QueryStep[object]) -> None:
        db = self.db
        with db.within(step.name.parts[0]):
            functions = TableFunctions(db, Progress(), lambda note: None, self.project.settings.calendar, {})
            query = Sql(parse.embeddable(functions.expand(step.query.text)))
            db.run(compose("create or replace table {} as\n{}", step.name, query))
