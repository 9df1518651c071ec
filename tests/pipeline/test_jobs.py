"""A method on a fact's wide view joins only the dimensions that it reads."""

import pytest

from warehouse import DataError, UsageError, Warehouse
from warehouse.engine.session import translate_sql_errors


@pytest.mark.parametrize(
    ("options", "joined"),
    [
        ({"item": "product_name"}, {"product"}),
        ({"hierarchy": "product", "max_size": 1}, {"product"}),
        ({"item": "Product Category", "where": "store_region > 'M'"}, {"product", "store"}),
        ({"item": "quantity", "where": "sales.quantity < 3"}, set()),  # the view itself, whose joins are not shown
    ],
)
def test_the_rows_are_those_of_the_whole_view(demo, options, joined):
    options |= {"basket": "basket_id", "min_support": 0.1}
    with Warehouse(demo) as shop:
        whole = options | {"where": options.get("where", "true").removeprefix("sales.")}
        expected = shop.mine("itemsets", "select * from core.sales", **whole).fetchall()
        assert shop.mine("itemsets", "core.sales", **options).fetchall() == expected != []
        script = shop.mining_sql("itemsets", "core.sales", **options)
    assert {name for name in ("product", "store", "customer", "date") if f"dim_{name}" in script} == joined


def test_a_misspelled_column_is_still_recognized(demo):
    with Warehouse(demo) as shop, pytest.raises(UsageError, match='Did you mean "store_region"'):
        shop.mine("itemsets", "core.sales", basket="basket_id", item="stoer_region")


def test_running_out_of_memory_is_a_message():
    with pytest.raises(DataError, match="memory ran out"), translate_sql_errors():
        bytearray(2**60)
