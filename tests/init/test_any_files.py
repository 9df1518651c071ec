"""Whatever the names suggest and the values happen to show, the draft runs and loses nothing."""

import os
import random

import pytest

TABLES = "orders order_items customers products sales stores returns dates items invoices stock payments".split()  # noqa: SIM905
CODES = "id order_id customer_id product_id store_id sku invoice_no line_no date_key zip item_id order product customer"
TEXTS = "name product_name customer_name category department city country status description type segment"
NUMBERS = "quantity price amount discount freight total order_total on_hand weight age"
DATES = "date order_date shipped_date created_at birth_date"


def column(rng, name, size, earlier):
    style = rng.choice(["unique", "few", "few", "follows", "follows", "constant", "gappy"])
    leader = rng.choice(earlier) if earlier else range(size)
    numbers = {
        "unique": range(1, size + 1),
        "follows": [(each or 0) // 2 + 1 for each in leader],
        "constant": [1] * size,
        "gappy": [rng.choice([None, 1, 2, 3]) for _ in range(size)],
    }.get(style) or [rng.randint(1, 8) for _ in range(size)]
    earlier.append(numbers)
    spelling = "x{}" if name in TEXTS.split() or (name in CODES.split() and rng.random() < 0.2) else "{}"
    if name in DATES.split():
        return ["" if each is None else f"2024-01-{each % 28 + 1:02}" for each in numbers]
    return ["" if each is None else spelling.format(each) for each in numbers]


@pytest.mark.parametrize("seed", range(int(os.environ.get("INIT_SEEDS", "2"))))
def test_the_draft_runs_and_every_fact_has_all_its_rows(init, write, seed):
    rng, tables = random.Random(seed), {}
    for table in rng.sample(TABLES, rng.randint(1, 4)):
        size, earlier = rng.choice([1, 8, 8, 60, 60]), []
        names = rng.sample(CODES.split(), rng.randint(1, 4))
        names += rng.sample(f"{TEXTS} {NUMBERS} {DATES}".split(), rng.randint(1, 7))
        columns = tables[table] = {name: column(rng, name, size, earlier) for name in names}
        rows = [[str(row), *values] for row, values in enumerate(zip(*columns.values(), strict=True))]
        write(f"in/{table}.csv", "\n".join(map(",".join, [["row", *names], *rows])))
    star = init("in")
    assert star.facts
    for name in star.facts.keys() & tables.keys():
        assert star.one(f"select count(*) from core.{name}") == len(next(iter(tables[name].values())))
        for measure in star.facts[name].get("measures", {}).keys() & tables[name].keys() & set(NUMBERS.split()):
            expected = sum(int(each or 0) for each in tables[name][measure])
            assert star.one(f"select coalesce(sum({measure}), 0) from core.{name}") == expected
