"""Aggregates and window functions."""

from warehouse.engine.spark.casts import cast
from warehouse.engine.spark.rules import Operand, Template, escaped
from warehouse.engine.spark.types import named, sort_key


def _extreme(function: str) -> Template:
    return lambda value: (
        f"{function}_by({{0}}, {{0:key}}){{over}}" if sort_key("", value.type) else f"{function}({{0}}){{over}}"
    )


def _discrete(fraction: str) -> str:
    size = "count({0}){over}"
    return f"try_element_at({_SORTED}, cast(greatest({size} - floor({size} - {size} * {fraction}), 1) as int))"


_SORTED = "sort_array(collect_list({0}){over})"
_STRING_AGG = "if(count({0}){over} = 0, null, array_join(transform({values}, _e -> <text>), <separator>))"


def _median_of_decimals(value: Operand) -> str:
    """DuckDB cuts off the last half digit: towards zero, or downwards in a decimal of over 18 digits."""
    size, scale = "cast(count({0}){over} as int)", value.type.scale
    low, high = (f"get({_SORTED}, cast(div({size} - {less}, 2) as int))" for less in (1, 0))
    mean = f"({low} + {high}) * 0.5bd"
    is_cut_up = f"{mean} < 0" if value.type.precision <= 18 else "false"
    return f"if({is_cut_up}, ceil({mean}, {scale}), floor({mean}, {scale}))"


def _string_agg(value: Operand, separator: Operand | None = None) -> str:
    text = escaped(cast("_e", value.type, named("VARCHAR")))
    return _STRING_AGG.replace("<text>", text).replace("<separator>", "{1}" if separator else "','")


# {over} stands for FILTER and OVER. A template with {distinct} takes DISTINCT. One with {values}, the list of the first
# operand's values, takes DISTINCT and ORDER BY.
AGGREGATES: dict[str, Template] = {
    "count(*)": "count(*){over}",
    "count()": "count(*){over}",
    "count(ANY)": "count({distinct}{0}){over}",
    "count_if|countif(BOOLEAN)": "sum(cast({0} as int)){over}",
    "sum(NUMBER)": "sum({distinct}{0:result}){over}",
    "sum(BOOLEAN)": "sum({distinct}cast({0} as int)){over}",
    "avg|mean(DOUBLE)": "avg({distinct}{0:double}){over}",
    "avg|mean(NUMBER)": lambda value: (
        f"try_divide(double(sum({{distinct}}cast({{0}} as decimal(38, {value.type.scale}))){{over}}), "
        f"count({{distinct}}{{0}}){{over}})"
    ),
    "min(ANY)": _extreme("min"),
    "max(ANY)": _extreme("max"),
    "arg_min|min_by(ANY, SCALAR)": "min_by({0}, if({0} is null, null, {1})){over}",
    "arg_max|max_by(ANY, SCALAR)": "max_by({0}, if({0} is null, null, {1})){over}",
    "any_value(ANY)": "any_value({0}, true){over}",
    "first(ANY)": "try_element_at({values}, 1)",
    "last(ANY)": "try_element_at({values}, -1)",
    "list|array_agg(ANY)": "if(count(*){over} = 0, null, {values})",
    "string_agg|group_concat|listagg(PRINTABLE)": _string_agg,
    "string_agg|group_concat|listagg(PRINTABLE, STRING)": _string_agg,
    **{f"{name}(BOOLEAN)": f"{name}({{0}}){{over}}" for name in ("bool_and", "bool_or")},
    **{f"{name}(INT64)": f"{name}({{0:bigint}}){{over}}" for name in ("bit_and", "bit_or")},
    **{
        f"{name}(NUMBER)": f"{name}({{0:double}}){{over}}"
        for name in ("stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop")
    },
    **{f"{name}(NUMBER, NUMBER)": f"{name}({{all:double}}){{over}}" for name in ("covar_pop", "covar_samp")},
    "corr(NUMBER, NUMBER)": "if(regr_count({all:double}){over} = 0, null, "
    "coalesce(try_divide(regr_sxy({all:double}){over}, "
    "sqrt(regr_sxx({all:double}){over}) * sqrt(regr_syy({all:double}){over})), double('NaN')))",
    "median(DECIMAL)": _median_of_decimals,
    **{f"median({word})": "percentile({0:double}, 0.5d){over}" for word in ("INTEGER", "DOUBLE")},
    **{f"quantile_cont({word}, FRACTION)": "percentile({all:double}){over}" for word in ("INTEGER", "DOUBLE")},
    "quantile_disc(SCALAR, FRACTION)": _discrete("{1}"),
    "quantile_disc(SCALAR, FRACTIONS)": "if(count({0}){over} = 0, null, "
    f"transform({{1}}, _q -> {_discrete('_q')}))",
}

# {nulls} stands for IGNORE NULLS.
WINDOWS: dict[str, Template] = {
    **{f"{name}()": f"{name}(){{over}}" for name in ("row_number", "rank", "dense_rank", "percent_rank", "cume_dist")},
    "ntile(N)": "ntile({0:integer}){over}",
    **{
        signature: template
        for name in ("lag", "lead")
        for signature, template in {
            f"{name}(ANY)": f"{name}({{0}}){{nulls}}{{over}}",
            f"{name}(ANY, N)": f"{name}({{0}}, {{1:integer}}){{over}}",
            f"{name}(ANY, N, ANY)": f"if({name}(true, {{1:integer}}){{over}}, "
            f"{name}({{0}}, {{1:integer}}){{over}}, {{2:result}})",
        }.items()
    },
    "first_value(ANY)": "first_value({0}){nulls}{over}",
    "last_value(ANY)": "last_value({0}){nulls}{over}",
    "nth_value(ANY, N)": lambda _, place: (
        "nth_value({0}, {1:integer}){nulls}{over}"
        if int(place.text or 0) > 0
        else "if(false, first({0}){nulls}{over}, null)"
    ),
}
