"""`algorithm: apriori` is SQL to be read, and gives the rows of the tuned algorithms."""

import re
from unittest.mock import patch

import pyarrow as pa
import pytest

from warehouse import Warehouse
from warehouse.mining.patterns import apriori

SALES = {"basket": "basket_id", "item": "product_name", "algorithm": "apriori"}


def steps(script):
    return re.findall(r'^create or replace temp \w+ "_(\w+)"', script, re.MULTILINE)


@pytest.mark.parametrize(
    "options",
    [
        {"max_size": 3},
        {"max_size": 3, "top": 10, "min_lift": 2},
        {"max_size": 3, "where": "store_region = 'North' and date_year = 2024 and customer_tier is not null"},
    ],
)
def test_the_script_reads_like_the_textbook(demo, shell, options):
    with Warehouse(demo) as shop:
        script = shop.mining_sql("rules", "core.sales", min_support=0.005, **SALES, **options)
        ours = shop.mine("rules", "core.sales", min_support=0.005, **SALES, **options).to_arrow_table().to_pylist()
        theirs = shell(script, shop.database)
    assert len(script.splitlines()) <= 200
    levels = ["frequent_items", "frequent_pairs", "candidate_triples", "frequent_triples"]
    assert [step for step in steps(script) if step in levels] == levels
    assert re.search(r"select\s+count / baskets as support,\n.* as confidence,\n.* as lift,", script)
    assert not re.search(r"bit_|macro|floor\(|perfect_ht", script)
    columns = ["antecedent_text", "consequent_text", "count", "support", "confidence", "lift", "rule_id"]
    assert ours and list(theirs[0]) == list(ours[0])
    assert [[row[name] for name in columns] for row in theirs] == [[row[name] for name in columns] for row in ours]


def test_a_file_that_needed_a_second_read_is_read_once_in_the_script(wh, shell, tmp_path):
    path = tmp_path / "lines.csv"
    path.write_text("basket,item\n1,a\n1,b\nbasket,item\n2,a\n2,b\n3,a\n")
    script = wh.mining_sql("itemsets", path, algorithm="apriori")
    assert steps(script).count("rows") == 1
    assert [row["count"] for row in shell(script)] == [3, 2, 2]


def test_trial_searches_and_empty_levels_are_not_in_the_script(wh, shell):
    source = "select unnest([[1, 2], [1, 3], [2, 3], [1, 2]]) as item"
    script = wh.mining_sql("rules", source, algorithm="apriori", top=6, min_confidence=0)
    assert [step for step in steps(script) if "frequent" in step or "candidate" in step] == [
        "frequent_items",
        "frequent_pairs",
        "frequent_itemsets",
    ]
    assert [row["count"] for row in shell(script)] == [2, 2, 1, 1, 1, 1]


@pytest.mark.parametrize(
    "options",
    [
        {"by": "store", "top": 5, "min_support": 0.1, "min_count": None},
        {"label": "name", "value": "amount", "rank_by": "value", "min_lift": 1.1},
        {"hierarchy": ["aisle", "item"], "level_support": {"item": 0.04}},
        {"hierarchy": ["aisle", "item"], "consequent": "front"},
        {"basket": ["store", "basket"], "kind": "closed", "redundant": False},
        {"significance": 0.05, "both_directions": False, "max_consequent": 1, "not_consequent": "a"},
        {"basket": "receipt", "sample": 0.9, "item": "item", "columns": "store"},
        {"basket": "receipt", "negative": True, "max_size": 3},
        {"min_confidence": 0.9, "max_patterns": 200},  # fewer than all the splits
    ],
)
def test_the_rows_are_those_of_eclat(wh, lines, shop, options):
    rows = [
        row
        | {"store": row["basket"] % 2, "receipt": f"r{row['basket']}", "name": row["item"].upper(), "amount": number}
        | {"aisle": "front" if row["item"] < "d" else "back"}
        for number, row in enumerate(lines(shop(120)).to_pylist())
        if row["item"]
    ]
    source, options = pa.Table.from_pylist(rows), {"min_count": 6, **options}
    found = wh.mine("rules", source, algorithm="apriori", **options).to_arrow_table()
    assert len(found)
    assert found.equals(wh.mine("rules", source, algorithm="eclat", **options).to_arrow_table())


def test_input_too_large_for_plain_joins_is_counted_with_bitmaps(wh, itemsets, lines, shop, brute_force):
    baskets, said = shop(200), []
    wh.progress.say = said.append
    with patch.object(apriori, "MAX_JOINED_ROWS", 1000):
        assert itemsets(lines(baskets), min_count=2, algorithm="apriori") == brute_force(baskets, 2)
    assert "counted with bitmaps" in said[0]
