"""Turns a project into steps, each after those that it reads."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from warehouse.engine.render import Name
from warehouse.errors import OptionError, suggest
from warehouse.mining import on_spark
from warehouse.pipeline import spark
from warehouse.pipeline.aggregates import AggregateStep
from warehouse.pipeline.databases import DatabaseStep
from warehouse.pipeline.dimensions import DimensionStep
from warehouse.pipeline.facts import CalendarStep, FactStep, fact_layout
from warehouse.pipeline.mart_files import MartFileStep
from warehouse.pipeline.meta import Record
from warehouse.pipeline.models import MacrosStep, ModelStep
from warehouse.pipeline.queries import CheckStep, ReconcileStep, TableStep, TransformStep
from warehouse.pipeline.removal import RemovalStep
from warehouse.pipeline.sources import SourceStep
from warehouse.pipeline.step import CORE, SHARED, Step
from warehouse.project import reads
from warehouse.project.checks import Check
from warehouse.project.databases import DatabaseSource
from warehouse.project.declaration import Origin
from warehouse.project.load import table_or_select
from warehouse.project.marts import Query
from warehouse.project.project import (
    Project,
    dimension_table,
    fact_table,
    folded,
    only_time_column,
    staging_table,
)
from warehouse.project.sources import Source
from warehouse.project.star import DATE, Referrer
from warehouse.project.validate import in_order

MACROS = Name("main", "macros")
STAR_SCHEMAS = ("staging", "core")


def steps_of(project: Project, tables: reads.Tables) -> list[Step]:
    """Independent marts come first: if the core fails, it is they that are built a second time."""
    marts = _in_order([step for name in project.marts for step in _mart(project, name, tables)])
    checks = _checks("core", CORE, project.checks, tables, reads.reach_of_checks(project))
    star = _star(project, tables, {folded(name) for step in checks for name in step.inputs})
    # A check runs as soon as what it reads is there.
    late = [step for step in checks if any(name.parts[0] not in STAR_SCHEMAS for name in step.inputs)]
    return [
        MacrosStep(MACROS, SHARED, Origin(), []),
        *(step for step in marts if step.unit != CORE),
        *star,
        *(step for step in checks if step not in late),
        *(step for step in marts if step.unit == CORE),
        *late,
        *(step for name in project.marts for step in _reconciliations(project, name, tables)),
    ]


def with_removals(steps: list[Step], records: Mapping[str, Record]) -> list[Step]:
    """Adds a step for each thing that is no longer declared.

    They come first, to free their names. Facts and dimensions wait until the sources have taken
    out the rows that were stored in them.
    """
    declared = {(step.key, step.kind) for step in steps}
    first: list[Step] = []
    later: list[Step] = []
    for key, record in records.items():
        if (key, record.kind) not in declared:
            name = Name(*record.name.split(".", 1))
            (later if record.kind in ("fact", "dimension") else first).append(
                RemovalStep(name, record.unit, Origin(), [], record)
            )
    sources = [
        position + 1 for position, step in enumerate(steps) if step.kind == "source" and step.name.parts[0] == "staging"
    ]
    cut = max(sources, default=0)
    return [*first, *steps[:cut], *later, *steps[cut:]]


def selected(steps: list[Step], wanted: Iterable[str]) -> list[Step]:
    """The steps that some names mean, those they read, and the checks on them. The star is built whole."""
    by_key = {step.key: step for step in steps}
    star = {step for step in steps if step.writes and step.name.parts[0] in STAR_SCHEMAS}
    todo = [step for name in wanted for step in _named(steps, name)]
    chosen = {step.key for step in steps if step.unit == SHARED}
    while todo:
        step = todo.pop()
        if step.key not in chosen:
            chosen.add(step.key)
            todo += star if step in star else [by_key[folded(name)] for name in step.inputs]
    return [step for step in steps if step.key in chosen or (not step.writes and {*map(folded, step.inputs)} <= chosen)]


def without_unit(steps: list[Step], unit: str) -> list[Step]:
    """The steps that can go on when a unit has failed."""
    failed = {step.key for step in steps if step.unit == unit}
    return [step for step in steps if failed.isdisjoint([step.key, *map(folded, step.inputs)])]


def _named(steps: list[Step], name: str) -> list[Step]:
    aliases: dict[str, list[Step]] = {}
    for step in steps[1:]:
        schema, table = (part.lower() for part in (step.name.parts[0], step.name.last))
        short = table.split("_", 1)[1] if step.kind in ("fact", "dimension") else table
        for alias in {schema, table, short, f"{schema}.{table}", f"{schema}.{short}"}:
            aliases.setdefault(alias, []).append(step)
    if name.lower() not in aliases:
        raise OptionError("select", f'nothing is called "{name}". {suggest(name, aliases)}')
    return aliases[name.lower()]


def _star(project: Project, tables: reads.Tables, checked: set[str]) -> list[Step]:
    """`checked` are the tables that checks read."""
    transforms = _in_order(
        TransformStep(
            staging_table(name), CORE, query.origin, tables.read_by(query, reads.reach_of_transforms()), query
        )
        for name, query in project.transforms.items()
    )
    read_by = {step.key: [folded(name) for name in step.inputs] for step in transforms}

    def feeding(referrers: Iterable[Referrer]) -> set[str]:
        found = {folded(staging_table(name)) for referrer in referrers for name in referrer.from_}
        for step in reversed(transforms):
            found.update(read_by[step.key] if step.key in found else ())
        return found

    only_dimensions = feeding(project.dimensions.values()) - feeding(project.facts.values())
    staged = checked.union(*read_by.values())
    sources = []
    for name, source in project.sources.items():
        table = staging_table(name)
        home = None if folded(table) in staged else _home(project, name)
        sources.append(
            _source(
                table,
                CORE,
                source,
                row_key=project.key_of(name),
                day=project.day_of(name),
                feeds_facts=folded(table) not in only_dimensions,
                dimensions=project.dimensions_from(name),
                home=home,
                home_layout=home and fact_layout(project, home),
            )
        )

    def inputs(referrer: Referrer) -> list[Name]:
        return [*map(staging_table, referrer.from_), *map(dimension_table, project.reached_from(referrer))]

    def typed_by(dimension: str) -> list[Name]:
        """A dimension that is just keys takes their types from what refers to it."""
        first = [project.referrers[table].from_[0] for table, _ in project.references(dimension)[:1]]
        return [] if project.dimensions[dimension].from_ else [*map(staging_table, first)]

    homes = {step.home for step in sources}
    star = _in_order(
        DimensionStep(dimension_table(name), CORE, each.origin, inputs(each) + typed_by(name), name, each)
        for name, each in project.dimensions.items()
    )
    star += [
        FactStep(fact_table(name), CORE, each.origin, inputs(each), name, each, holds_source=name in homes)
        for name, each in project.facts.items()
    ]
    if star:
        star.append(CalendarStep(dimension_table(DATE), CORE, Origin(), [step.name for step in star]))
    return [*sources, *transforms, *star]


def _home(project: Project, source: str) -> str | None:
    """The fact that takes a source's rows whole and is their only reader, so that they need no second copy."""
    facts = project.facts_from(source)
    if len(facts) != 1 or project.dimensions_from(source):
        return None
    ((name, fact),) = facts.items()
    same_grain = not fact.grain or set(fact.grain) == set(project.key_of(source))
    return name if fact.from_ == [source] and fact.keeps_rows_whole and same_grain else None


def _mart(project: Project, name: str, tables: reads.Tables) -> Iterator[Step]:
    mart, reach = project.marts[name], reads.reach_of_mart(project, name)
    unit = name if mart.kind == "independent" else CORE
    for table, source in mart.sources.items():
        yield _source(Name(name, table), unit, source, row_key=source.key, day=source.day or only_time_column(source))
    for table, aggregate in mart.aggregates.items():
        yield AggregateStep(Name(name, table), unit, aggregate.origin, [fact_table(aggregate.fact)], aggregate)
    for table, query in mart.tables.items():
        engine = mart.settings.tables[table].engine if table in mart.settings.tables else "duckdb"
        inner = spark.within_project(project, query) if engine == "spark" else query
        inputs = tables.read_by(inner, reach)
        yield TableStep(Name(name, table), unit, query.origin, inputs, query, engine, inner is not query)
    for table, model in mart.models.items():
        inner, origin, outside = model.input, model.settings.origin, None
        if model.settings.engine == "spark":
            with origin.blamed():
                on_spark.check(model.settings.method, model.options)
            inner = spark.within_project(project, model.input)
        inputs = [each for query in replace(model, input=inner).queries for each in tables.read_by(query, reach)]
        if inner is not model.input:  # the catalog has DuckDB describe a model's input, and it cannot see this one
            model, outside = replace(model, input=Query("select null as outside", origin)), model.input.sql
        yield ModelStep(Name(name, table), unit, origin, list(dict.fromkeys(inputs)), model, outside)
    yield from _checks(name, unit, mart.checks, tables, reach)
    if file := mart.settings.file:
        inputs = [MACROS, *(Name(name, table) for table, _ in mart.origins)]
        path = (project.directory / file).resolve()
        yield MartFileStep(Name(name, f"file {path.name}"), unit, mart.settings.origin, inputs, path)


def _source(table: Name, unit: str, source: Source, **details: Any) -> SourceStep:
    if isinstance(source, DatabaseSource):
        return DatabaseStep(table, unit, source.origin, [], source, **details)
    return SourceStep(table, unit, source.origin, [], source, **details)


def _reconciliations(project: Project, mart: str, tables: reads.Tables) -> Iterator[Step]:
    """They belong to the core's unit, so that an independent mart never waits for the core."""
    for name, each in project.marts[mart].reconcile.items():
        ours, theirs = (
            table_or_select(each.from_, each.origin / "from"),
            table_or_select(each.core, each.origin / "core"),
        )
        inputs = tables.read_by(ours, reads.reach_of_mart(project, mart))
        inputs += tables.read_by(theirs, reads.reach_of_checks(project))
        table = Name("meta", f"reconcile_{mart}_{name}")
        yield ReconcileStep(table, CORE, each.origin, inputs, mart, each, (ours, theirs))


def _checks(
    schema: str, unit: str, checks: Mapping[str, Check], tables: reads.Tables, reach: reads.Reach
) -> list[Step]:
    steps: list[Step] = []
    for name, check in checks.items():
        query = (
            Query(check.sql, check.origin / "sql")
            if check.sql
            else table_or_select(str(check.from_), check.origin / "from")
        )
        inputs = tables.read_by(query, reach)
        steps.append(CheckStep(Name(f"check on {schema}", name), unit, check.origin, inputs, check, query, reach.home))
    return steps


def _in_order(steps: Iterable[Step]) -> list[Step]:
    by_key = {step.key: step for step in steps}
    order = in_order(
        {key: [folded(name) for name in step.inputs] for key, step in by_key.items()},
        {key: step.origin for key, step in by_key.items()},
    )
    return [by_key[key] for key in order]
