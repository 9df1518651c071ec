"""What a fact's columns are made from. Summaries of old detail fit new rows only while that stays the same."""

from collections.abc import Collection, Iterator

from warehouse.engine import parse
from warehouse.project.calendar import FISCAL_LEVELS
from warehouse.project.project import Project
from warehouse.project.sources import Source
from warehouse.serve.cube.star import Star
from warehouse.state.records import FactDefinition

Meanings = dict[str, list[str]]  # by column. One that is read from a file has a meaning for each of its headers.


def meanings_of(project: Project, star: Star, fact: FactDefinition) -> Meanings:
    fiscal = repr(sorted((name, value) for name, value in fact.calendar.settings.items() if name != "holidays"))
    meanings: Meanings = {}
    for source in (project.sources[name] for name in fact.layout["from_"] if name in project.sources):
        for column in source.columns:
            meanings.setdefault(column, []).extend(_made_from(source, column))
    for column, attribute in star.attributes.items():
        if attribute.role in star.date_roles:
            date = star.key_of(attribute.role)[0]
            calendar = fiscal if attribute.name in FISCAL_LEVELS else ""
            meanings[column] = [each + calendar for each in meanings.get(date, [date])]
    for column, each in star.computed.items():
        macros = [text for name, text in sorted(fact.macros.items()) if name.lower() in each.sql.lower()]
        meanings[column] = [repr([each.sql, *macros])]
    return meanings


def mean_the_same(star: Star, columns: Collection[str], before: Meanings, now: Meanings) -> bool:
    read = {*columns}.union(*(each.reads for column, each in star.computed.items() if column in columns))
    return all({*before[column]} & {*now[column]} for column in read & before.keys() & now.keys())


def _made_from(source: Source, name: str) -> Iterator[str]:
    column = source.columns[name]
    if column.sql:
        words = {word for word, _ in parse.calls(column.sql)}
        inputs = (each for each in source.columns if each != name and each.lower() in words)
        yield repr([column.sql, *(source.columns[each].sql for each in inputs)])
    else:
        headers = column.from_ if isinstance(column.from_, list) else [column.from_ or name]
        yield from map(str.lower, headers)
