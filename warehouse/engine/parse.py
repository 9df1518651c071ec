"""Parses the SQL that users write. It then runs as they typed it, not as sqlglot would print it."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import count, pairwise
from typing import TYPE_CHECKING

import duckdb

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
    return Sql(f"({embeddable(text)})")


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
    return Sql(embeddable(text))


def embeddable(text: str) -> str:
    """From the first token to the last: no closing semicolon, nor a comment that would swallow what follows.

    >>> embeddable("-- Every sale.\\nfrom sales; -- ;")
    'from sales'
    """
    spans = [span for span, token in tokens(text) if token != ";"]
    return text.encode()[spans[0].start : spans[-1].stop].decode().rstrip() if spans else ""


def comment_text(comments: str) -> str:
    """What some SQL comments say, as one line."""
    return " ".join(re.sub(r"^\s*(--+|\*(?!/))|/\*+|\*+/", " ", comments, flags=re.MULTILINE).split())


def calls(text: str) -> set[tuple[str, int | None]]:
    """Each word of some SQL in lower case, with its number of arguments if it is called.

    >>> sorted(calls("age(f(a, 1)) -- g()"), key=str)
    [('a', None), ('age', 1), ('f', 2)]
    """
    words = [token for _, token in tokens(text)]
    found: set[tuple[str, int | None]] = set()
    open_brackets: list[tuple[str | None, int]] = []  # the function that each belongs to, and its commas so far
    for previous, token, following in zip(["", *words], words, [*words[1:], ""], strict=False):
        if token in ("(", "[", "{"):
            open_brackets.append((_word(previous) if token == "(" else None, 0))
        elif token == "," and open_brackets:
            open_brackets[-1] = open_brackets[-1][0], open_brackets[-1][1] + 1
        elif token in (")", "]", "}") and open_brackets:
            function, commas = open_brackets.pop()
            found.update([(function, 0 if previous == "(" else commas + 1)] if function else [])
        elif following != "(" and (word := _word(token)):
            found.add((word, None))
    return found


def replace_parameters(text: str, replacement: Callable[[str], Sql]) -> str:
    """Replaces each `?`, `$1` or `$name`, given its number or its name in lower case.

    >>> replace_parameters("select ?, '?', ?, $Top", lambda key: Sql(f"<{key}>"))
    "select <1>, '?', <2>, <top>"
    """
    content, parts, done, numbers = text.encode(), [], 0, count(1)
    for (span, token), (_, following) in pairwise([*tokens(text), (slice(0), "")]):
        if token in ("?", "$"):
            key = following if token == "$" or (following.isdigit() and span.stop == span.start + 1) else ""
            parts += [content[done : span.start].decode(), replacement(key.lower() or str(next(numbers))).text]
            done = span.start + 1 + len(key.encode())
    return "".join(parts) + content[done:].decode()


def _word(token: str) -> str | None:
    if token.startswith('"'):
        return token[1:-1].replace('""', '"').lower()
    return token.lower() if token.isidentifier() else None


def tokens(text: str) -> list[tuple[slice, str]]:
    """DuckDB's tokens, less comments, each with its place among the bytes of the text."""
    content = text.encode()
    starts = [*duckdb.tokenize(text), (len(content), duckdb.token_type.comment)]
    spans = [slice(start, end) for (start, kind), (end, _) in pairwise(starts) if kind != duckdb.token_type.comment]
    return [(span, content[span].decode().rstrip()) for span in spans]


def table_name(text: str) -> Name | None:
    """The table that `text` names, or None if it is no name.

    >>> table_name('core."my sales"').parts
    ('core', 'my sales')
    """
    part = r'"((?:[^"]|"")+)"|(\w+)'
    if not re.fullmatch(rf"(?:{part})(?:\.(?:{part})){{0,2}}", text):
        return None
    return Name(*(quoted.replace('""', '"') or plain for quoted, plain in re.findall(part, text)))
