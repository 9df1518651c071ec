"""A rule pairs a signature in DuckDB's SQL, such as `left(TEXT, COUNT)`, with its translation.

An expression matches if it is the signature with a fitting operand in place of each upper-case word, and no more.
The differential tests and the manual are generated from the signatures.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from sqlglot import exp

from warehouse.engine.spark.trees import called, parsed
from warehouse.engine.spark.types import Type

_NUMBERS = ("integer", "decimal", "double")
_DATETIMES = ("date", "timestamp", "timestamptz")
_SCALARS = ("boolean", *_NUMBERS, "text", *_DATETIMES, "code")

# The families of types that each upper-case word stands for.
PLACEHOLDERS: dict[str, tuple[str, ...]] = {
    **{family.upper(): (family,) for family in ("boolean", *_NUMBERS, "text", *_DATETIMES, "list", "code", "enum")},
    "NUMBER": _NUMBERS,
    "DATETIME": _DATETIMES,
    "WALL_TIME": ("date", "timestamp"),
    "SCALAR": _SCALARS,
    "ANY": (*_SCALARS, "enum", "list", "struct"),
    "PRINTABLE": ("boolean", "integer", "decimal", "text", "date", "timestamp", "timestamptz", "code", "enum"),
    "SHORT_DOUBLE": ("double",),
    "INT64": ("integer",),
    "COUNT": ("integer",),
    "NUMERAL": ("text",),
    "ISO_TEXT": ("text",),
    "LISTS": ("list",),
    "LAMBDA": (),
    "PREDICATE": (),
}
# The same, for the words that stand for a constant.
CONSTANTS: dict[str, tuple[str, ...]] = {
    "N": ("integer",),
    "GROUP": ("integer",),
    "FRACTION": _NUMBERS,
    "FRACTIONS": ("list",),
    **dict.fromkeys(("STRING", "FORMAT", "REGEX", "REPLACEMENT", "ZONE"), ("text",)),
}
_WORD = re.compile(rf"\b({'|'.join(PLACEHOLDERS | CONSTANTS)})\b")


@dataclass(frozen=True)
class Operand:
    """A translated expression."""

    sql: str  # in Spark's dialect, and safe beside any operator
    type: Type
    constant: str | None = None  # in DuckDB's dialect, if it is a constant
    text: str = ""  # a scalar constant's value

    def fits(self, word: str) -> bool:
        if word in CONSTANTS:
            return self.constant is not None and self.type.family in CONSTANTS[word]
        if word in ("LAMBDA", "PREDICATE") or self.type.family == "null":
            return True
        return self.type.family in PLACEHOLDERS[word] and (word == "ANY" or self.type.is_known)


# A template is Spark's SQL, in which {0} is the first operand and {all} is all of them. {0:double} casts one to a
# DuckDB type, {0:result} to the result's type, {0:element} to that of its elements, and {0:common} to the type in which
# DuckDB compares the operands. {0:term} is {0:result}, except that decimals keep their digits. {0:key} is a sort key.
# A function of the operands may choose the template. It must pass any text of theirs through `escaped`.
Template = str | Callable[..., str]


@dataclass(frozen=True, eq=False)
class Rule:
    signature: str  # `, ...` repeats the last operand
    template: Template

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.signature)

    @cached_property
    def pattern(self) -> exp.Expr:
        return parsed(self.written([f"_{place}" for place in range(len(self.words))]))

    @property
    def is_variadic(self) -> bool:
        return ", ..." in self.signature

    def written(self, operands: Sequence[str]) -> str:
        """The signature with these operands."""
        last, places = len(self.words) - 1, count()
        each = [*operands[:last], ", ".join(operands[last:])]
        return _WORD.sub(lambda _: each[next(places)], self.signature.replace(", ...", ""))

    def operands_of(self, node: exp.Expr) -> list[tuple[str, exp.Expr]] | None:
        """Each operand with its word, if the node has the shape of the signature."""
        found: list[tuple[int, exp.Expr]] = []

        def matches(pattern: Any, actual: Any) -> bool:
            if isinstance(pattern, list):
                if not isinstance(actual, list):
                    return False
                pattern = pattern + pattern[-1:] * (len(actual) - len(pattern)) * self.is_variadic
                return len(pattern) == len(actual) and all(map(matches, pattern, actual))
            if not isinstance(pattern, exp.Expr):
                return str(pattern or "").lower() == str(actual or "").lower()
            if isinstance(pattern.unnest(), exp.Column) and isinstance(actual, exp.Expr):
                found.append((int(pattern.unnest().name[1:]), actual))
                return True
            while isinstance(actual, exp.Paren):
                actual = actual.this
            return (
                isinstance(actual, exp.Expr)
                and shape(pattern) == shape(actual)
                and all(
                    matches(pattern.args.get(key) or None, actual.args.get(key) or None)
                    for key in pattern.args | actual.args
                )
            )

        if not matches(self.pattern, node):
            return None
        return [(self.words[place], operand) for place, operand in sorted(found, key=lambda each: each[0])]


def shape(node: exp.Expr) -> str:
    """What rules are looked up by."""
    return called(node) or type(node).__name__


def expanded(templates: Mapping[str, Template]) -> Iterator[Rule]:
    """A rule for each signature. `len|length(TEXT)` is two."""
    for signature, template in templates.items():
        names = re.match(r"\w+(\|\w+)+(?=\()", signature)
        for name in names[0].split("|") if names else [""]:
            yield Rule(name + signature[names.end() if names else 0 :], template)


def escaped(sql: str) -> str:
    return sql.replace("{", "{{").replace("}", "}}")


def sliced(function: str, size: str, first: str = "{1:integer}", last: str = "{2:integer}") -> str:
    """From one position to another, both included. A negative one counts from the end."""
    start, end = (f"if({each} < 0, {size}({{0}}) + {each} + 1, {each})" for each in (first, last))
    start = f"if({start} < 1, 1, {start})"
    return f"{function}({{0}}, {start}, if({end} < {start}, 0, {end} - {start} + 1))"
