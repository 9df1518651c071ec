"""Drafts the SQL that completes a fact's lines from the table of their orders."""

from dataclasses import replace

from warehouse.engine.names import free_name
from warehouse.engine.render import render
from warehouse.engine.session import Session
from warehouse.errors import counted
from warehouse.scaffold.init import words
from warehouse.scaffold.init.draft import CHECK, Draft
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.grains import declare_immutable
from warehouse.scaffold.init.identifiers import quote_if_needed


def with_header(db: Session, lines: Fact, header: Fact, draft: Draft) -> Fact:
    """The fact of lines, joined to its header's dates and references. The header's measures stay in its own fact."""
    assert header.table.key and lines.basket
    comment = "Keeps the join to its lines from repeating any."
    if changed := header.table.repeats(db, [header.table.key]):
        comment = f"{CHECK}files disagree on {counted(changed, 'key')}. The later file's row is taken."
    header.table.entry.set("key", [header.table.key], comment)
    header.grain = [header.table.key]
    declare_immutable(db, header, header.grain)
    header.comment = f"One row per {header.table.noun}, so that what belongs to a whole one is counted once."
    names: dict[str, str] = {}
    for name in header.origins:
        if name != header.table.key and name not in header.measures.settings:
            is_taken = name in lines.origins or name in lines.omit
            wanted = f"{header.table.noun}_{name}" if is_taken else name
            names[name] = free_name(wanted, {*lines.origins, *lines.omit, *names.values()})
    names[header.table.key] = lines.basket
    roles = dict(lines.roles)
    for name, role in header.roles.items():
        free = free_name(f"{header.table.noun}_{name}" if name in roles else name, roles)
        roles[free] = replace(role, column=names[role.column], comment="")
    time = lines.time
    if header.time and (not time or time in words.SECONDARY_DATE):
        time = names[header.time]
    added = {old: new for old, new in names.items() if old != header.table.key}
    transform = free_name(f"{lines.name}_with_{header.name}", draft.sources.settings)
    query = render(
        "scaffold/lines_with_header",
        lines=quote_if_needed(db, lines.from_),
        header=quote_if_needed(db, header.name),
        columns=[(quote_if_needed(db, old), quote_if_needed(db, new)) for old, new in added.items()],
        reference=quote_if_needed(db, lines.basket),
        key=quote_if_needed(db, header.table.key),
        own=[quote_if_needed(db, name) for name in lines.origins],
    )
    draft.queries[f"etl/{transform}.sql"] = query.text
    origins = lines.origins | {new: (header.table, old) for old, new in added.items()}
    return replace(lines, from_=transform, time=time, roles=roles, omit=[], origins=origins)
