"""Describes what every warehouse has: the meta schema and the general macros."""

from warehouse.engine.render import Name
from warehouse.serve.catalog import glossary
from warehouse.serve.macros import stored_macros
from warehouse.state.entries import Column, Entry


def builtin_entries() -> list[Entry]:
    tables = [
        Entry(Name("meta", table), "meta", text, {name: Column(about) for name, about in columns.items()})
        for table, (text, columns) in glossary.META.items()
    ]
    macros = [
        Entry(Name("main", name), "macro", glossary.MACROS.get(name, "A general macro."), parameters=macro.parameters)
        for name, macro in stored_macros().items()
    ]
    return tables + macros
