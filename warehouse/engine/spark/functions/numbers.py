"""Arithmetic and mathematical functions."""

from warehouse.engine.spark.rules import Operand, Template
from warehouse.engine.spark.trees import UntranslatableError

_INFINITY = "double('Infinity')"


def _unless(condition: str, problem: str, value: str) -> str:
    """A template that stops where DuckDB stops."""
    return f"if({condition}, raise_error('{problem}'), {value})"


def _divide(_: Operand, divisor: Operand) -> str:
    if divisor.text and float(divisor.text):
        return "{0:result} / {1:result}" if divisor.type.name == "DOUBLE" else _QUOTIENT
    return f"if({{1}} = 0, {{0:double}} * pow({{1:double}}, -1), {_QUOTIENT})"


def _of_double(formula: str) -> str:
    """A formula in `_x`, which names the first operand so that it is written and computed once."""
    return f"get(transform(array({{0:double}}), _x -> {formula}), 0)"


def _remainder(*operands: Operand) -> str:
    if any(each.type.family == "double" for each in operands):
        return "if({1} = 0, {0:result} * double('NaN'), mod({all:result}))"
    return "mod({all:result})"


def _round(_: Operand, digits: Operand) -> str:
    """DuckDB rounds a double's exact value. Where scaling makes a tie, Dekker's product tells which side it was on."""
    places = int(digits.text or 99)
    if abs(places) > 11:
        raise UntranslatableError(f"rounding a double to {digits.constant} digits", "Use at most 11")
    unit, high = f"1e{abs(places)}", "(_x * 134217729d - (_x * 134217729d - _x))"
    if places >= 0:
        scaled, back, error = f"(_x * {unit})", "/", f"({high} * {unit} - _x * {unit} + (_x - {high}) * {unit})"
    else:
        scaled, back, error = f"(_x / {unit})", "*", f"(_x - _x / {unit} * {unit})"
    rounded = f"round({scaled}) - if(abs({scaled} % 1) = 0.5d and {error} * _x < 0, signum(_x), 0)"
    return _of_double(f"if(abs({scaled}) < pow(2, 52), ({rounded}) {back} {unit}, _x)")


def _logarithm(function: str, of: str = "{0:double}") -> str:
    return f"if({of} = 0, -{_INFINITY}, if({of} < 0, double('NaN'), {function}({of})))"


_QUOTIENT = "double({0:result} / {1:result})"
_FLOOR = "rint({0:double}) - if(rint({0:double}) > {0:double}, 1, 0)"
_CEILING = "-(rint(-{0:double}) - if(rint({0:double}) < {0:double}, 1, 0))"
_MASKS = {"TINYINT": 2**8 - 1, "SMALLINT": 2**16 - 1, "INTEGER": 2**32 - 1}
_LOG_GAMMA = (  # Stirling's series, at eight more than the argument, where it is right to ten digits
    "(_x + 7.5d) * ln(_x + 8d) - (_x + 8d) + ln(2d * pi()) / 2d"
    " + 1d / (12d * (_x + 8d)) - 1d / (360d * pow(_x + 8d, 3d)) + 1d / (1260d * pow(_x + 8d, 5d))"
    " - 1d / (1680d * pow(_x + 8d, 7d)) - "
    f"ln({' * '.join(f'(_x + {step}d)' for step in range(8))})"
)
_POWER = (
    f"if({{0}} = 1 or {{0}} = -1 and abs({{1:double}}) = {_INFINITY}, if({{1}} is null, null, 1d), pow({{all:double}}))"
)

NUMBERS: dict[str, Template] = {
    **{f"NUMBER {sign} NUMBER": f"{{0:term}} {sign} {{1:term}}" for sign in "+-*"},
    "-NUMBER": "negative({0:result})",
    "NUMBER / NUMBER": _divide,
    "INT64 // INT64": "div({all:bigint})",
    "NUMBER % NUMBER": _remainder,
    "mod(NUMBER, NUMBER)": _remainder,
    **{f"INT64 {sign} INT64": f"({{0:bigint}} {sign} {{1:bigint}})" for sign in "&|"},
    "INT64 << COUNT": _unless(
        "{0} < 0 and {1} is not null or {0} is not null and {1} < 0 "
        "or {0} > if({1} > 62, 0, shiftright(9223372036854775807L, {1:integer}))",
        "Overflow in left shift",
        "shiftleft({0:bigint}, {1:integer})",
    ),
    "bit_count(INT64)": lambda value: (
        f"bit_count({{0:bigint}} & {_MASKS[value.type.name]})"
        if value.type.name in _MASKS
        else f"bit_count({{0:bigint}}) + if({{0}} < 0, {64 * (value.type.name == 'HUGEINT')}, 0)"
    ),
    "abs(NUMBER)": "abs({0})",
    "sign(NUMBER)": "nanvl(signum({0:double}), 0)",
    "floor(DECIMAL)": "floor({0})",
    "floor(NUMBER)": _FLOOR,
    "ceil|ceiling(DECIMAL)": "ceil({0})",
    "ceil|ceiling(NUMBER)": _CEILING,
    "trunc(DOUBLE)": f"if({{0}} < 0, {_CEILING}, {_FLOOR})",
    "trunc(NUMBER)": "if({0} < 0, ceil({0}), floor({0}))",
    "round(NUMBER)": "round({0})",
    "round(DOUBLE, N)": _round,
    "round(NUMBER, N)": lambda _, digits: f"round({{0}}, {digits.text})",
    "sqrt(NUMBER)": "sqrt({0:double})",
    "cbrt(NUMBER)": "cbrt({0:double})",
    "exp(NUMBER)": "exp({0:double})",
    "ln(NUMBER)": _logarithm("ln"),
    "log|log10(NUMBER)": _logarithm("log10"),
    "log2(NUMBER)": _logarithm("log2"),
    "pow|power(NUMBER, N)": "pow({all:double})",
    "pow|power(NUMBER, NUMBER)": _POWER,
    "NUMBER ^ NUMBER": _POWER,
    "lgamma(INTEGER)": _of_double(f"case when _x <= 0d then {_INFINITY} when _x <= 2d then 0d else {_LOG_GAMMA} end"),
    **{
        f"{name}(NUMBER)": f"{name}({{0:double}})"
        for name in ("sin", "cos", "tan", "asin", "acos", "atan", "radians", "degrees")
    },
    "pi()": "pi()",
    "isnan(NUMBER)": "{0:double} = double('NaN')",
    "isinf(NUMBER)": f"abs({{0:double}}) = {_INFINITY}",
    "isfinite(NUMBER)": f"abs({{0:double}}) < {_INFINITY}",
}
