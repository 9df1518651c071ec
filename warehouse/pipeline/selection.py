"""What `--select` names, and what has to be built along with that."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from warehouse.engine.render import Name
from warehouse.errors import OptionError, suggest
from warehouse.pipeline.graph import STAR_SCHEMAS
from warehouse.pipeline.steps.base import SHARED, AnyStep
from warehouse.project.project import folded


class Named(Protocol):
    """A step, or the record of one."""

    @property
    def name(self) -> Name: ...
    @property
    def unit(self) -> str: ...


def keys_named(candidates: Iterable[Named], wanted: Iterable[str]) -> set[str]:
    """The steps that some names mean: a schema, a table, or a fact or dimension without its prefix."""
    aliases: dict[str, set[str]] = {}
    for name in (each.name for each in candidates if each.unit != SHARED):
        schema, table = name.parts[0].lower(), name.last.lower()
        short = table.partition("_")[2] if schema == "core" else table
        for alias in {schema, table, short, f"{schema}.{table}", f"{schema}.{short}"}:
            aliases.setdefault(alias, set()).add(folded(name))
    for each in wanted:
        if each.lower() not in aliases:
            raise OptionError("select", f'nothing is called "{each}". {suggest(each, aliases)}')
    return {key for each in wanted for key in aliases[each.lower()]}


def keys_needed(steps: Sequence[AnyStep], removed: Iterable[Named], named: Collection[str]) -> set[str]:
    """The named steps, those that they read, and the checks on them. The star is built whole."""
    inputs = {step.key: [*map(folded, step.inputs)] for step in steps}
    star = {folded(each.name) for each in (*steps, *removed) if each.name.parts[0] in STAR_SCHEMAS}
    chosen, todo = {step.key for step in steps if step.unit == SHARED}, list(named)
    while todo:
        if (key := todo.pop()) not in chosen:
            chosen.add(key)
            todo += [*(star - chosen if key in star else ()), *inputs.get(key, [])]
    return chosen | {step.key for step in steps if not step.writes and {*inputs[step.key]} <= chosen}
