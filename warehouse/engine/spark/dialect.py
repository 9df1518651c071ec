"""Translates DuckDB SQL to Spark SQL. All differences between the two dialects are handled here.

sqlglot passes unknown functions through, and many that it knows mean something else in Spark.
So a function is translated only if it is listed here, as equivalent or with a rewrite.

>>> print(translate("select a // 2 as half from t", lambda table: ("v1", {"a": "BIGINT"})))
SELECT `t`.`a` DIV 2 AS `half` FROM `v1` AS `t`
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.qualify import qualify

from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.spark.trees import UnshiftedDuckDB, name_of, parsed, rename, tables_in
from warehouse.errors import UsageError

# Gives a table's name on the cluster, and its columns with their DuckDB types.
Locate = Callable[[Name], tuple[str, Mapping[str, str]]]

SETTINGS = {
    "spark.sql.ansi.enabled": "true",  # an overflow or a bad cast is an error, as in DuckDB
    "spark.sql.caseSensitive": "false",
    "spark.sql.variable.substitute": "false",  # ${x} in a string is just text
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
}

# Functions that mean the same in Spark: by sqlglot's class, or by name where it has none.
EQUIVALENT_FUNCTIONS = frozenset(
    """And Or Case If Exists Coalesce Nullif Greatest Least Abs Sign Ceil Floor Round Sqrt Ln Exp Pow bit_count
    Lower Upper Trim Substring Left Right Replace ConcatWs Contains StartsWith EndsWith SplitPart Split Chr Pad
    MD5 StrPosition Reverse RegexpLike Year Quarter Month Day DayOfWeek DayOfWeekIso DayOfYear Hour Minute
    TimestampTrunc DateTrunc TimeToStr LastDay DateFromParts CurrentDate CurrentTimestamp now Count CountIf Min Max
    Stddev StddevSamp StddevPop Variance VariancePop LogicalAnd LogicalOr BitwiseOrAgg ArgMax ArgMin AnyValue
    GroupConcat Grouping RowNumber Rank DenseRank PercentRank CumeDist Ntile Lag Lead FirstValue LastValue Array Struct
    Flatten ArraySort ArrayAppend ArrayFilter Transform ArrayMin ArrayMax GenerateSeries
    inline arrays_zip""".split()  # noqa: SIM905
)

# What a function becomes, in Spark's SQL. {0}, {1}, … are its arguments.
_INFINITY = "cast('Infinity' as double)"
_LOG_GAMMA = (  # Stirling's series, at eight more than the argument, where it is right to ten digits
    "(({0} + 7.5d) * ln({0} + 8d) - ({0} + 8d) + ln(2 * pi()) / 2"
    " + 1 / (12 * ({0} + 8d)) - 1 / (360 * pow({0} + 8d, 3)) + 1 / (1260 * pow({0} + 8d, 5))"
    " - aggregate(sequence(0, 7), 0d, (_sum, _step) -> _sum + ln({0} + _step)))"
)
FUNCTION_REWRITES = {
    "isfinite": f"(abs({{0}}) < {_INFINITY})",
    "IsNan": "(cast({0} as double) = cast('NaN' as double))",
    "ArrayContains": "if({0} is null or {1} is null, null, coalesce(array_contains({0}, {1}), false))",
    "IsInf": f"(abs({{0}}) = {_INFINITY})",
    "list_has_all": "(size(array_except({1}, {0})) = 0)",
    "list_resize": "transform(sequence(1, {1}), _at -> try_element_at({0}, _at))",
    "ArrayToString": "array_join(cast({0} as array<string>), {1})",
    "Avg": "avg(cast({0} as double))",  # Spark would round the mean of decimals
    "Median": "median({0})",
    "PercentileCont": "percentile({0}, {1})",
    "PercentileDisc": "percentile_approx({0}, {1}, 2147483647)",  # exact at this accuracy, and of the column's type
    "lgamma": _LOG_GAMMA,
    "Week": "weekofyear({0})",
}

_ROUNDED = (
    "case when typeof({0}) in ('double', 'float') then cast(bround(cast({0} as double)) as {1}) "
    "when typeof({0}) like 'decimal%' then cast(round(cast({0} as decimal(38, 18))) as {1}) else cast({0} as {1}) end"
)
_DATE_PARTS = {"year", "quarter", "month", "week", "day", "hour", "minute"}
_PLAIN_TYPE = re.compile(r"[A-Z ]+(\(\d+,\d+\))?(\[\])*")


def translate(query: str, locate: Locate, *, unordered_row_numbers: bool = False) -> str:
    """A DuckDB query in Spark SQL. With `unordered_row_numbers`, row_number() need only be unique."""
    try:
        tree = normalize_identifiers(parsed(query), dialect=UnshiftedDuckDB)
        schema: dict[str, Any] = {}
        for table in tables_in(tree):
            name, columns = locate(name_of(table))
            schema[name] = {key: kind if _PLAIN_TYPE.fullmatch(kind) else "unknown" for key, kind in columns.items()}
            rename(table, name)
        for each in list(tree.find_all(exp.Comprehension)):
            _comprehension(each)
        # Expanding `*` keeps QUALIFY from adding a column, and removes EXCLUDE and REPLACE.
        tree = qualify(tree, dialect=UnshiftedDuckDB, schema=schema, validate_qualify_columns=False)
        tree = annotate_types(tree, schema=schema, dialect=UnshiftedDuckDB)
        for select in list(tree.find_all(exp.Select)):
            _zip_unnests(select)
            _qualify_to_where(select)
        for node in reversed(list(tree.dfs())):  # the inner ones first
            _refuse_unknown(node)
            if (rewritten := _rewritten(node, unordered_row_numbers)) is not None:
                node.replace(exp.Var(this=rewritten))
        return _spark(tree)
    except sqlglot.errors.SqlglotError as error:
        raise _untranslatable(str(error).splitlines()[0]) from None


def spark_name(table: Name) -> str:
    return ".".join(exp.to_identifier(part, quoted=True).sql("spark") for part in table.parts)


def duckdb_type(spark_type: str) -> Sql:
    return Sql(exp.DataType.build(spark_type, dialect="spark").sql("duckdb"))


def for_parquet(column: Name, kind: str) -> Sql:
    """A column as a type that Spark reads without loss. Results are cast back."""
    if kind in ("HUGEINT", "UHUGEINT"):
        return compose("cast({} as decimal(38, 0))", column)
    if kind in ("TIME", "UUID", "JSON"):
        return compose("cast({} as varchar)", column)
    return compose("{}", column)


def _rewritten(node: exp.Expr, unordered_row_numbers: bool) -> str | None:
    """A node in Spark's SQL, where sqlglot's own translation would differ from DuckDB."""
    if pattern := FUNCTION_REWRITES.get(_kind(node)):
        if isinstance(node.this, exp.Distinct):
            raise _untranslatable(f"DISTINCT in {_describe_function(node)}")
        return _fill(pattern, *_arguments(node))
    match node:
        case exp.Div():  # always of doubles, and infinite where Spark would fail
            if node.expression.is_number and float(node.expression.to_py()):
                return _fill("(cast({} as double) / {})", node.this, node.expression)
            return _fill(f"if({{1}} = 0, {{0}} * {_INFINITY}, cast({{0}} as double) / {{1}})", *_arguments(node))
        case exp.Cast() if node.to.is_type(*exp.DataType.INTEGER_TYPES):  # Spark truncates
            if not node.this.is_type(*exp.DataType.INTEGER_TYPES) and not isinstance(node, exp.TryCast):
                return _fill(_ROUNDED, node.this, node.to)
        case exp.Sum() if "cast(bround(" in node.this.name:  # DuckDB adds up such large integers in 128 bits
            return _fill("sum(cast({} as decimal(38, 0)))", node.this)
        case exp.Log():
            base, value = _arguments(node) if node.expression else (exp.Literal.number(10), node.this)
            return _fill(f"log{base}({{1}})" if str(base) in ("2", "10") else "log({}, {})", base, value)
        case exp.Length():
            return _fill("length({})" if node.this.is_type(*exp.DataType.TEXT_TYPES) else "size({})", node.this)
        case exp.Bracket():
            return _element(node.this, node.expressions[0])
        case exp.ArrayAgg():  # collect_list drops NULLs, and has no order
            if isinstance(node.this, exp.Order | exp.Distinct):
                raise _untranslatable("ORDER BY or DISTINCT in list()")
            return _fill("collect_list(named_struct('it', {})).it", node.this)
        case exp.Concat() if not isinstance(node, exp.ConcatWs):  # which skips NULLs
            return f"concat_ws('', {', '.join(_fill('cast({} as string)', each) for each in node.expressions)})"
        case exp.ArrayConcat():
            return f"concat({', '.join(_fill('coalesce({}, array())', each) for each in _arguments(node))})"
        case exp.Anonymous() if _kind(node) == "row":
            fields = (_fill(f"'f{position}', {{}}", each) for position, each in enumerate(node.expressions))
            return f"named_struct({', '.join(fields)})"
        case exp.Anonymous() if _kind(node) == "date_part":
            return _date_part(*node.expressions)
        case exp.Extract():
            return _date_part(node.this, node.expression)
        case exp.Sub() if node.this.is_type("date") and node.expression.is_type("date"):
            return _fill("datediff({}, {})", node.this, node.expression)
        case exp.DateDiff():  # DuckDB counts the boundaries that are crossed, Spark the whole units
            if (unit := node.text("unit").lower()) not in _DATE_PARTS - {"week"}:
                raise _untranslatable(f"date_diff by {unit}")
            ends = [f"cast(date_trunc('{unit}', {{{position}}}) as timestamp_ntz)" for position in (1, 0)]
            return _fill(f"timestampdiff({unit}, {', '.join(ends)})", node.this, node.expression)
        case exp.Window() if isinstance(node.this, exp.RowNumber):
            if unordered_row_numbers:  # numbering in order would send every row to one task
                return "monotonically_increasing_id()"
            _make_order_deterministic(node)
            return _fill("cast({} as bigint)", node)
        case exp.Like() | exp.ILike() if not isinstance(node.parent, exp.Escape):  # DuckDB has no default escape
            node.set("expression", exp.Var(this=_fill(r"replace({}, '\\', '\\\\')", node.expression)))
        case exp.CTE():
            node.set("materialized", None)
    return None


def _element(values: exp.Expr, index: exp.Expr) -> str:
    if not isinstance(index, exp.Slice):
        return _fill("try_element_at({}, nullif(cast({} as int), 0))", values, index)
    first, last = index.this or exp.Literal.number(1), index.expression or exp.ArraySize(this=values)
    if index.args.get("step") or index.find(exp.Neg):
        raise _untranslatable("a slice with a step or a negative end")
    return _fill("slice({0}, greatest({1}, 1), greatest(({2}) - greatest({1}, 1) + 1, 0))", values, first, last)


def _make_order_deterministic(window: exp.Window) -> None:
    """Spark requires an ORDER BY. Where any will do, it must give the same order when a task is retried."""
    keys = [each.this for each in window.args["order"].expressions] if window.args.get("order") else []
    if all(key in window.args.get("partition_by", []) for key in keys) and window.parent_select:
        columns = [each.unalias() for each in window.parent_select.expressions]
        order = [each.copy() for each in columns if isinstance(each, exp.Column)]
        window.set("order", exp.Order(expressions=order or [exp.null()]))


def _date_part(part: exp.Expr, value: exp.Expr) -> str:
    if part.name.lower() not in _DATE_PARTS:
        raise _untranslatable(f"the date part {part.name}")
    return _fill(f"extract({part.name} from {{}})", value)


def _comprehension(node: exp.Comprehension) -> None:
    if node.args.get("condition") or not isinstance(node.parent, exp.Array):
        raise _untranslatable("a list comprehension with a condition")
    variable = exp.to_identifier(node.expression.name.lower())
    body = node.this.transform(lambda each: variable.copy() if each == exp.column(variable.copy()) else each)
    function = exp.Lambda(this=body, expressions=[variable])
    node.parent.replace(exp.Transform(this=node.args["iterator"], expression=function))


def _zip_unnests(select: exp.Select) -> None:
    """Spark allows no unnest inside an expression, and would cross-join several where DuckDB zips them."""
    unnests = [each for each in select.find_all(exp.Explode) if each.parent_select is select]
    if not unnests:
        return
    columns = [exp.to_identifier(f"_{position}") for position in range(len(unnests))]
    lists = [exp.Coalesce(this=each.this, expressions=[exp.Array()]) for each in unnests]
    for unnest, column in zip(unnests, columns, strict=True):
        unnest.replace(exp.column(column, "_unnested"))
    if not select.args.get("from_"):
        select.from_("(select 1)", copy=False)
    rows = exp.Anonymous(this="inline", expressions=[exp.Anonymous(this="arrays_zip", expressions=lists)])
    select.append(
        "laterals", exp.Lateral(this=rows, view=True, alias=exp.TableAlias(this="_unnested", columns=columns))
    )


def _qualify_to_where(select: exp.Select) -> None:
    """Makes QUALIFY the WHERE of an outer query. sqlglot's own way leaves ORDER BY and LIMIT inside."""
    if not (condition := select.args.pop("qualify", None)):
        return
    outer = {key: select.args.pop(key, None) for key in ("with_", "distinct", "order", "limit", "offset")}
    shown: dict[str, exp.Expr] = {}
    for each in select.expressions:
        if each.is_star:
            raise _untranslatable("QUALIFY with `*` over a subquery that has two columns of one name")
        while each.alias_or_name in shown:
            each.set("alias", exp.to_identifier(f"{each.alias}_1", quoted=True))
        shown[each.alias_or_name] = each.unalias()
    inner = exp.Select(**select.args).select(condition.this.as_("_qualifies"), copy=False)
    for position, key in enumerate(each.this for each in (outer["order"].expressions if outer["order"] else [])):
        name = next((name for name, each in shown.items() if each == key), f"_order_{position}")
        if key.find(exp.Column) and not (isinstance(key, exp.Column) and not key.table):
            inner.select(*([] if name in shown else [key.as_(name)]), copy=False)
            key.replace(exp.column(name, quoted=True))
    select.args.clear()
    for part, value in outer.items():
        select.set(part, value)
    select.select(*(exp.column(name, quoted=True) for name in shown), copy=False)
    select.from_(inner.subquery("_windowed", copy=False), copy=False).where("_qualifies", copy=False)


def _refuse_unknown(node: exp.Expr) -> None:
    rewritten = "Cast TryCast Sum Log Length ArrayAgg ArrayConcat Concat row date_part Extract DateDiff"
    if isinstance(node, exp.Func) and _kind(node) not in {
        *EQUIVALENT_FUNCTIONS,
        *FUNCTION_REWRITES,
        *rewritten.split(),
    }:
        raise _untranslatable(_describe_function(node))
    if isinstance(node, exp.Join) and node.method in ("ASOF", "POSITIONAL"):
        raise _untranslatable(f"{node.method} JOIN")
    if isinstance(node, exp.Distinct) and node.args.get("on"):
        raise _untranslatable("DISTINCT ON")
    if isinstance(node, exp.Pivot | exp.TableSample | exp.Columns) or node.args.get("by_name"):
        raise _untranslatable("PIVOT, SAMPLE, COLUMNS or BY NAME")


def _kind(node: exp.Expr) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else type(node).__name__


def _describe_function(function: exp.Expr) -> str:
    return f"the function {function.sql('duckdb').split('(')[0].lower()}"


def _arguments(node: exp.Expr) -> list[exp.Expr]:
    return [each for each in (node.this, node.args.get("expression"), *node.expressions) if isinstance(each, exp.Expr)]


def _fill(pattern: str, *arguments: exp.Expr) -> str:
    return pattern.format(
        *(f"({_spark(each)})" if isinstance(each, exp.Binary) else _spark(each) for each in arguments)
    )


def _spark(node: exp.Expr) -> str:
    return node.sql("spark", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)


def _untranslatable(what: str) -> UsageError:
    return UsageError(f"This cannot be translated for Spark: {what}. Write it another way, or run it on DuckDB.")
