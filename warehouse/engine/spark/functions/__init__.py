"""The allow-list of functions and operators. Nothing else is translated. `rules` explains the notation."""

from warehouse.engine.spark.functions.aggregates import AGGREGATES, WINDOWS
from warehouse.engine.spark.functions.dates import DATES
from warehouse.engine.spark.functions.lists import LISTS
from warehouse.engine.spark.functions.logic import LOGIC
from warehouse.engine.spark.functions.numbers import NUMBERS
from warehouse.engine.spark.functions.text import TEXT
from warehouse.engine.spark.rules import expanded

RULES = {
    topic: list(expanded(templates))
    for topic, templates in {
        "Logic": LOGIC,
        "Numbers": NUMBERS,
        "Text": TEXT,
        "Dates": DATES,
        "Lists": LISTS,
        "Aggregates": AGGREGATES,
        "Windows": WINDOWS,
    }.items()
}

# What to write instead, by function or operator.
ADVICE = {
    "IntDiv": "Use / for numbers that are not integers",
    "RegexpLike": "Use regexp_matches",
    "Sub": "For two timestamps, use date_diff",
    "date_diff": "Use a unit from second to year; for weeks, days // 7. Cast text to date, an instant to timestamp",
    "date_trunc": "Use a unit from second to year",
    "Tuple": "Use row(a, b)",
    "Escape": "Use contains, starts_with or regexp_matches",
    "Interval": "Add it to a date one unit at a time, as in d + interval (n) month + interval 2 day",
    "quantile_cont": "Cast the value to double, and give one fraction",
    "log": "Use ln(x) / ln(base)",
    "list_distinct": "Use unnest with list(distinct x)",
    "hash": "Use md5",
    "WithinGroup": "Use quantile_cont or quantile_disc",
    "strptime": "Declare the source's column as a date, or use make_date",
    "generate_series": "Use integers. For dates, add them to the first, as in date '2024-01-01' + g::integer",
    **dict.fromkeys(("DPipe", "concat", "concat_ws", "string_agg"), "Cast a double to a decimal"),
}
