"""Parses the SQL that users write. It then runs as they typed it, not as sqlglot would print it."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from warehouse.engine.render import Name, Sql
from warehouse.errors import OptionError, UsageError

if TYPE_CHECKING:
    from sqlglot import exp


class SqlError(UsageError):
    """SQL that does not parse. `line` counts from the start of that SQL."""

    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


@lru_cache(maxsize=1024)
def syntax_tree(text: str) -> "exp.Expr":
    """The tree of exactly one statement or expression. It is shared: copy it before changing it."""
    import sqlglot

    try:
        parsed = sqlglot.parse(text, read="duckdb")
    except sqlglot.ParseError as error:
        first = error.errors[0] if error.errors else {}
        raise SqlError(f'the SQL is not valid near "{first.get("highlight")}".', first.get("line") or 1) from None
    except sqlglot.TokenError:
        raise SqlError("the SQL has a quote or a comment that is never closed.") from None
    trees = [tree for tree in parsed if tree and not isinstance(tree, sqlglot.exp.Semicolon)]
    if len(trees) != 1:
        raise SqlError(f"expected one piece of SQL, but found {len(trees)}.")
    return trees[0]


def expression(text: str) -> Sql:
    """A user's expression, safe to place inside a larger one.

    >>> print(expression("a > 1 or b"))
    (a > 1 or b)
    """
    from sqlglot import exp

    if not isinstance(syntax_tree(text), exp.Condition | exp.Subquery | exp.Interval | exp.AtTimeZone):
        raise SqlError(f'"{text}" is not a SQL expression.')
    return Sql(f"({_embeddable(text)})")


def option(name: str, text: str) -> Sql:
    """An expression that is the value of an option, which its errors name."""
    try:
        return expression(text)
    except SqlError as error:
        raise OptionError(name, str(error)) from None


def select(text: str) -> Sql:
    """A user's query, safe to place in brackets."""
    from sqlglot import exp

    if not isinstance(syntax_tree(text), exp.Query | exp.Pivot | exp.Values):
        raise SqlError("expected a SELECT.")
    return Sql(_embeddable(text))


def _embeddable(text: str) -> str:
    """Without the closing semicolon, or a last comment that would swallow what follows."""
    import sqlglot

    tokens = [token for token in sqlglot.tokenize(text, read="duckdb") if token.token_type.name != "SEMICOLON"]
    return text[tokens[0].start : tokens[-1].end + 1]


def table_name(text: str) -> Name | None:
    """The table that `text` names, or None if it is no name.

    >>> table_name('core."my sales"').parts
    ('core', 'my sales')
    """
    part = r'"((?:[^"]|"")+)"|(\w+)'
    if not re.fullmatch(rf"(?:{part})(?:\.(?:{part})){{0,2}}", text):
        return None
    return Name(*(quoted.replace('""', '"') or plain for quoted, plain in re.findall(part, text)))
