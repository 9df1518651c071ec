"""Lays out a session's statements as the script that `--show-sql` prints."""

import re
from collections.abc import Iterable

from warehouse.engine.render import Sql

_MACRO = re.compile(r"(?:--.*\n)*create or replace temp macro ([^\s(]+)")
_DROP = re.compile(r"drop (table|view) if exists (.+)")


class Heading(Sql):
    """The title of a section of a script. It is printed as a comment, and never run."""


def format_script(statements: Iterable[Sql]) -> str:
    """Leaves out a macro definition that only repeats the one in force, and a step that is dropped unread.

    >>> unread = [Sql('create or replace temp table "t" as\\nselect 0'), Sql('drop table if exists "t"')]
    >>> print(format_script([Heading("Count"), *unread, Sql("select 1")]))
    -- ==== Count ====
    <BLANKLINE>
    select 1;
    """
    parts: list[str] = []
    macros: dict[str, Sql] = {}
    for statement in statements:
        if macro := _MACRO.match(statement.text):
            if macros.get(macro[1]) == statement:
                continue
            macros[macro[1]] = statement
        dropped = _DROP.fullmatch(statement.text)
        if dropped and parts and parts[-1].startswith(f"create or replace temp {dropped[1]} {dropped[2]} as"):
            parts.pop()
            continue
        parts.append(f"-- ==== {statement} ====" if isinstance(statement, Heading) else f"{statement};")
    return "\n\n".join(parts)
