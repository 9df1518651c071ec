"""Renders the templates in sql/. Quoting is done here, so no template can forget it.

A plain value renders as a literal. Only `Name` and `Sql` render as SQL. A list renders as its
members with commas between, and a dict as a struct.

>>> print(compose("select {} from {} where x in ({})", Name('a"b'), Name("core", "t"), ["it's", 2]))
select "a""b" from "core"."t" where x in ('it''s', 2)
"""

import datetime as dt
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib import resources
from itertools import chain, repeat
from numbers import Integral
from pathlib import PurePath
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    import jinja2


@dataclass(frozen=True)
class Sql:
    """Text that is known to be SQL: rendered, parsed, or written out in this package."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, init=False)
class Name:
    """An identifier, perhaps qualified. `str()` gives it unquoted, for messages."""

    parts: tuple[str, ...]

    def __init__(self, *parts: str) -> None:
        object.__setattr__(self, "parts", parts)

    def __str__(self) -> str:
        return ".".join(self.parts)

    @property
    def last(self) -> str:
        return self.parts[-1]

    def suffixed(self, suffix: str) -> "Name":
        """The name beside this one that ends in `_suffix`."""
        return Name(*self.parts[:-1], f"{self.last}_{suffix}")


def names(columns: Iterable[str], *qualifier: str) -> list[Name]:
    """Each column as an identifier. Templates have it as the filter `names`."""
    return [Name(*qualifier, column) for column in columns]


def quote(value: object) -> str:
    """Any value as SQL text."""
    match value:
        case Sql():
            return value.text
        case Name():
            return ".".join('"' + part.replace('"', '""') + '"' for part in value.parts)
        case Markup():  # what a Jinja macro or block has already rendered
            return str(value)
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case str() | PurePath():
            text = "'" + str(value).replace("'", "''") + "'"
            return "(" + text.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else text
        case Integral():
            return _signed(str(value))
        case Decimal():
            return _signed(f"{value:f}")
        case float() if not math.isfinite(value):
            return f"cast('{value}' as double)"
        case float():  # with an exponent, or the engine would read a decimal
            text = repr(float(value))
            return _signed(text if "e" in text else text + "e0")
        case dt.datetime():
            return f"{'timestamptz' if value.tzinfo else 'timestamp'} '{value.isoformat(' ')}'"
        case dt.date():
            return f"date '{value}'"
        case dt.time():
            return f"time '{value}'"
        case Mapping():
            return "{" + ", ".join(f"{quote(key)}: {quote(each)}" for key, each in value.items()) + "}"
        case Iterable() if not isinstance(value, bytes):
            return ", ".join(map(quote, value))
    raise TypeError(f"Cannot render {value!r} as SQL.")


def _signed(number: str) -> str:
    """Brackets keep `x -{{ n }}` from opening a comment."""
    return f"({number})" if number.startswith("-") else number


def compose(pattern: str, *values: object) -> Sql:
    """A one-line statement or expression, with each `{}` filled by a quoted value."""
    return Sql(pattern.format(*map(quote, values)))


def render(template: str, /, **values: object) -> Sql:
    """The template sql/TEMPLATE.sql, filled in."""
    return Sql(_environment().get_template(f"{template}.sql").render(values).strip())


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    class Loader(jinja2.FileSystemLoader):
        def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
            source, path, is_current = super().get_source(environment, template)
            return _keep_layout(source), path, is_current

    environment = jinja2.Environment(
        loader=Loader(str(resources.files("warehouse.sql"))),
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="lodestar-%s.cache"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,  # marks the output of macros as rendered; `finalize` does the quoting
        finalize=lambda value: Markup(quote(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        name=lambda last, *qualifier: Name(*qualifier, last), names=names, nested=_nested, sql=Sql
    )
    environment.globals.update(where_clause=_where_clause)
    return environment


def _where_clause() -> Callable[[], Sql]:
    """For optional conditions: a function that gives `where` when first called, and `and` after that."""
    keywords = chain([Sql("where")], repeat(Sql("    and")))
    return lambda: next(keywords)


_BLOCK_TAG = r"\{%(?:(?!%\}).)*%\}"
_NEEDS_NO_BREAK = re.compile(r"| *\{%-? end(?:set|macro) .*")  # a blank line, or the end of a fragment
_LONE_VALUE = re.compile(r" *\{\{ ((?:(?!\}\}).)*) \}\}")
QUOTED_OR_COMMENT = r"""\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|\$(\w*)\$.*?\$\1\$|--[^\n]*|/\*.*?\*/"""
_QUOTED_OR_LINE_BREAK = re.compile(rf"{QUOTED_OR_COMMENT}|(?P<line_break>\n(?!\n))", re.DOTALL)


def _keep_layout(source: str) -> str:
    """Adjusts a template so that its output is indented as it is itself.

    Jinja strips the whitespace around a block tag, which is right only for a tag on a line of its own.
    And it indents only the first line of a subquery.
    """
    lines, previous = source.split("\n"), ""
    for number, line in enumerate(lines):
        if not re.sub(_BLOCK_TAG, "", line).strip():
            continue
        if value := _LONE_VALUE.fullmatch(line):
            width = _indentation(previous) + 4 if previous.endswith("(") else _indentation(line)
            lines[number] = " " * width + f"{{{{ ({value[1]}) | nested({width}) }}}}"
        else:
            lines[number] = re.sub(r"^( +)\{% (?=if |for )", r"\1{%+ ", line)
            if not _NEEDS_NO_BREAK.fullmatch("".join(lines[number + 1 : number + 2])):
                # A space before the closing tag means that the next line continues this one.
                lines[number] = re.sub(r"(?<! )(\{% end(?:if|for) )%\}$", r"\1+%}", lines[number])
        previous = line
    return "\n".join(lines)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _nested(value: object, width: int) -> Sql:
    """Indents the later lines of a rendered template or macro, but never inside a string or a quoted name.

    A template opens with a comment. SQL that a user wrote has lost any opening comment, and is left as it is.
    """
    text = quote(value)
    if not (isinstance(value, Markup) or text.startswith("--")):
        return Sql(text)
    return Sql(
        _QUOTED_OR_LINE_BREAK.sub(lambda found: found[0] + " " * width * bool(found["line_break"]), text.strip())
    )
