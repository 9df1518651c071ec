"""Functions of lists."""

from warehouse.engine.spark.rules import Operand, Template, escaped, sliced
from warehouse.engine.spark.types import sort_key


def _sorted(values: str, kind: Operand, order: str = "true") -> str:
    present = f"filter({values}, _e -> _e is not null)"
    if kind.type.fields and kind.type.element.family in ("list", "struct", "enum"):
        keyed = f"named_struct('key', {escaped(sort_key('_e', kind.type.element))}, 'value', _e)"
        return f"sort_array(transform({present}, _e -> {keyed}), {order}).value"
    return f"sort_array({present}, {order})"


def _sort(order: str) -> Template:
    return lambda values: f"concat({_sorted('{0}', values, order)}, filter({{0}}, _e -> _e is null))"


def _series(start: str, stop: str, step: str = "1L", *, inclusive: bool) -> str:
    last = stop if inclusive else f"({stop} - cast(signum({step}) as bigint))"
    is_empty = f"{step} = 0 and {start} + {stop} is not null or ({last} - {start}) * signum({step}) < 0"
    return f"if({is_empty}, array(), sequence({start}, {last}, {step}))"


_ELEMENT = "try_element_at({0}, nullif({1:integer}, 0))"
_PRESENT = "filter({0:common}, _e -> _e is not null)"

LISTS: dict[str, Template] = {
    "[ANY, ...]": "array({all:element})",
    "list_value(ANY, ...)": "array({all:element})",
    "LIST[COUNT:COUNT]": sliced("slice", "size"),
    "LIST[COUNT:]": sliced("slice", "size", last="-1"),
    "LIST[:COUNT]": sliced("slice", "size", "1", "{1:integer}"),
    "LIST[COUNT]": _ELEMENT,
    "list_extract(LIST, COUNT)": _ELEMENT,
    "len|length|array_length(LIST)": "array_size({0})",
    "list_contains|array_contains(LIST, SCALAR)": "if({0} is null or array_size({0}) > 0 and {1} is null, null, "
    "coalesce(array_contains({all:common}), false))",
    "list_has_all(LIST, LIST)": "array_size(array_except(array_compact({1:common}), {0:common})) = 0",
    "list_has_any(LIST, LIST)": f"arrays_overlap({_PRESENT}, array_compact({{1:common}}))",
    "list_append(LIST, SCALAR)": "concat(coalesce({0:result}, array()), array({1:element}))",
    "list_concat(LIST, LIST)": "concat(coalesce({0:result}, array()), coalesce({1:result}, array()))",
    "list_sort|array_sort(LIST)": _sort("true"),
    "list_sort(LIST, 'desc')": _sort("false"),
    "list_reverse(LIST)": "reverse({0})",
    "list_min(LIST)": lambda values: f"try_element_at({_sorted('{0}', values)}, 1)",
    "list_max(LIST)": lambda values: f"try_element_at({_sorted('{0}', values)}, -1)",
    "list_resize(LIST, COUNT)": "if({0} is null, null, "
    "transform(array_repeat(0, coalesce({1:integer}, 0)), (_e, _at) -> get({0}, _at)))",
    "flatten(LISTS)": "flatten(filter({0}, _e -> _e is not null))",
    "array_to_string(LIST, STRING)": "if(array_size({0}) > 0 and not exists({0}, _e -> _e is not null), null, "
    "array_join({0:varchar[]}, {1}))",
    "list_transform|list_apply(LIST, LAMBDA)": "transform({all})",
    "list_filter(LIST, PREDICATE)": "filter({all})",
    **{
        signature: _series(*bounds, inclusive=name != "range")
        for name in ("range", "generate_series")
        for signature, bounds in {
            f"{name}(COUNT)": ("0L", "{0:bigint}"),
            f"{name}(COUNT, COUNT)": ("{0:bigint}", "{1:bigint}"),
            f"{name}(COUNT, COUNT, COUNT)": ("{0:bigint}", "{1:bigint}", "{2:bigint}"),
        }.items()
    },
}
