"""`cube` against plain SQL on the wide views, with and without aggregates."""

import random
from collections import Counter
from decimal import Decimal

import pytest

PATHS = {
    "date_year": ["date_year"],
    "date_quarter": ["date_year", "date_quarter"],
    "date_month": ["date_year", "date_month"],
    "date_month_name": ["date_month_name"],
    "date_iso_week": ["date_iso_year", "date_iso_week"],
    "product_department": ["product_department"],
    "product_category": ["product_department", "product_category"],
    "product_id": ["product_id"],
}
SALES_PATHS = PATHS | {name: [name] for name in ("store_id", "store_city", "store_region_name", 'the "way"', "date")}
SALES = {
    "quantity": "sum(quantity)",
    "amount": "sum(amount)",
    "lines": "count(*)",
    "priced": "count(amount)",
    "baskets": "count(distinct basket)",
    "stores": "count(distinct store_id)",
    "mean": "avg(amount)",
    "least": "min(amount)",
    "most": "max(amount)",
    "price": "sum(amount) / nullif(sum(quantity), 0)",
}
ON_TIME = [
    "date_year = 2025",
    "date_month in (1, 12)",
    "date_quarter = 4",
    "date between '2024-11-10' and '2025-01-20'",
]
ON_PRODUCT = ["product_department = 'Bakery'", "product_id <> 'a'", "product_department is null"]
ON_SALES = ["store_id = '01'", "store_id = 1", "store_city = 'Oslo'", "amount > 20", "date_year = 1999"]
MIXED = "(date_year = 2024 or product_department = 'Bakery')"


def quoted(column):
    return '"' + column.replace('"', '""') + '"'


def rounded(row):
    return tuple(round(float(each), 8) if isinstance(each, float | Decimal) else each for each in row)


def question(seed, paths, conditions):
    rng = random.Random(seed)
    by = rng.sample(list(paths), rng.choice([0, 1, 1, 2, 2, 3]))
    columns = list(dict.fromkeys(column for name in by for column in paths[name]))
    subtotals = rng.random() < 0.3
    options = {"by": by, "where": rng.sample(conditions, rng.choice([0, 1, 1, 2])), "subtotals": subtotals}
    sets = [columns[:depth] for depth in range(len(columns) + 1)] if subtotals else [columns]
    return rng, options, columns, sets


def plain(cubes, rows_for, values, columns, sets, subtotals):
    """One GROUP BY for each set of columns."""
    found = []
    for kept in sets:
        keys = [quoted(column) if column in kept else "null" for column in columns]
        group_by = f"group by {', '.join(map(quoted, kept))}" if kept else ""
        level = [str(len(columns) - len(kept))] if subtotals else []
        found += cubes.sql(f"select {', '.join(keys + values + level)} from {rows_for(kept)} {group_by}").fetchall()
    return Counter(map(rounded, found))


def agrees(cubes, fact, options, expected):
    """Gives whether an aggregate was read."""
    queries = {cubes.cube_sql(fact, aggregates=allowed, **options) for allowed in (True, False)}
    for query in queries:
        assert Counter(map(rounded, cubes.sql(query).fetchall())) == expected, (options, query)
    return len(queries) == 2


def test_ordinary_measures(cubes):
    served = 0
    for seed in range(80):
        rng, options, columns, sets = question(seed, SALES_PATHS, [*ON_TIME, *ON_PRODUCT, *ON_SALES, MIXED])
        measures = rng.sample(list(SALES), rng.randint(1, 3))
        rows = f"core.sales where {' and '.join(options['where']) or 'true'}"
        values = [SALES[name] for name in measures]
        expected = plain(cubes, lambda _, rows=rows: rows, values, columns, sets, options["subtotals"])
        served += agrees(cubes, "sales", {**options, "measure": measures}, expected)
    assert 15 < served < 65


@pytest.mark.parametrize(
    ("measure", "beats", "series"),
    [("on_hand", ">", ["shop", "product_id"]), ("opening", "<", ["shop", "product_id"]), ("listed", ">", [])],
)
def test_semi_additive_measures(cubes, measure, beats, series):
    served = 0
    for seed in range(25):
        conditions = [*ON_TIME, *ON_PRODUCT, "on_hand < 4", "shop = '1'", MIXED]
        _, options, columns, sets = question(f"{measure} {seed}", PATHS | {"shop": ["shop"]}, conditions)
        early = " and ".join(["on_hand is not null", *(each for each in options["where"] if "date" in each)])
        late = " and ".join(options["where"]) or "true"

        def unbeaten(kept, early=early, late=late):
            same = series + [column for column in kept if column.startswith("date")]
            rival = " and ".join([f"b.day {beats} a.day", *(f"a.{column} = b.{column}" for column in same)])
            counts = f"(from core.stock where {early})"
            return f"{counts} as a where {late} and not exists (from {counts} as b where {rival})"

        expected = plain(cubes, unbeaten, ["sum(on_hand)"], columns, sets, options["subtotals"])
        served += agrees(cubes, "stock", {**options, "measure": measure}, expected)
    assert 5 < served < 25


def test_drilling_across_gives_each_fact_its_own_answer(cubes):
    for seed in range(12):
        _, options, columns, _ = question(seed, PATHS, [*ON_TIME, *ON_PRODUCT])
        options["subtotals"] = True
        sales, stock = (
            {(*row[: len(columns)], row[-1]): row[-2] for row in cubes.cube(fact, measure=name, **options).fetchall()}
            for fact, name in (("sales", "amount"), ("stock", "on_hand"))
        )
        expected = Counter(rounded((*key[:-1], sales.get(key), stock.get(key), key[-1])) for key in sales | stock)
        agrees(cubes, ["sales", "stock"], {**options, "measure": ["amount", "on_hand"]}, expected)
