"""Comparisons, truth values and NULLs."""

from warehouse.engine.spark.rules import Template

LOGIC: dict[str, Template] = {
    **{f"ANY {sign} ANY": f"{{0:common}} {sign} {{1:common}}" for sign in ("=", "<>")},
    **{f"SCALAR {sign} SCALAR": f"{{0:common}} {sign} {{1:common}}" for sign in ("<", "<=", ">", ">=")},
    "ANY is distinct from ANY": "not {0:common} <=> {1:common}",
    "ANY is not distinct from ANY": "{0:common} <=> {1:common}",
    "SCALAR between SCALAR and SCALAR": "{0:common} >= {1:common} and {0:common} <= {2:common}",
    "ANY in (ANY, ...)": lambda *each: f"{{0:common}} in ({', '.join(f'{{{n}:common}}' for n in range(1, len(each)))})",
    "ANY is null": "{0} is null",
    "ANY is not null": "{0} is not null",
    "BOOLEAN is true": "{0} <=> true",
    "BOOLEAN is false": "{0} <=> false",
    "BOOLEAN and BOOLEAN": "{0:result} and {1:result}",
    "BOOLEAN or BOOLEAN": "{0:result} or {1:result}",
    "not BOOLEAN": "not {0:boolean}",
    "if(BOOLEAN, ANY, ANY)": "if({0:boolean}, {1:result}, {2:result})",
    "coalesce(ANY, ...)": "coalesce({all:result})",
    "ifnull(ANY, ANY)": "coalesce({all:result})",
    "nullif(SCALAR, SCALAR)": "if({0:common} = {1:common}, null, {0})",
    "greatest(SCALAR, ...)": "greatest({all:result}, null)",
    "least(SCALAR, ...)": "least({all:result}, null)",
}
