"""The stored `association_rules` macro, on a read-only file with no Python, against mlxtend."""

import duckdb

from benchmarks.data import WORK, complete_journey
from benchmarks.runner import Case

FOLDER = WORK / "macros"
MIN_SUPPORT, MIN_CONFIDENCE = 0.001, 0.5
LINES = """
create table lines as
select basket_id, product_type from read_parquet($1) left join read_parquet($2) using (product_id)
"""


def prepare():
    from warehouse import Warehouse

    (FOLDER / "marts" / "none").mkdir(parents=True, exist_ok=True)
    (FOLDER / "marts" / "none" / "one.sql").write_text("select 1 as one")
    (FOLDER / "warehouse.duckdb").unlink(missing_ok=True)
    Warehouse(FOLDER).run()
    with duckdb.connect(FOLDER / "warehouse.duckdb") as db:
        db.execute(LINES, [str(complete_journey(table)) for table in ("transactions", "products")])


def ours(clock):
    with duckdb.connect(FOLDER / "warehouse.duckdb", read_only=True) as db:
        db.execute("set enable_progress_bar = false")
        with clock:
            call = f"association_rules('lines', 'basket_id', 'product_type', {MIN_SUPPORT}, {MIN_CONFIDENCE})"
            db.execute(f"create temp table rules as from {call}")
        return db.sql("select count(*), sum(count) from rules").fetchall()[0]


def mlxtend(clock):
    """FP-growth on a sparse frame. It compares floats, so its threshold is lowered by a hair to keep the ties."""
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    query = "select coalesce(list(product_type) filter (product_type is not null), []) from lines group by basket_id"
    with duckdb.connect(FOLDER / "warehouse.duckdb", read_only=True) as db, clock:
        baskets = [items for (items,) in db.sql(query).fetchall()]
        encoder = TransactionEncoder().fit(baskets)
        frame = pd.DataFrame.sparse.from_spmatrix(encoder.transform(baskets, sparse=True), columns=encoder.columns_)
        itemsets = fpgrowth(frame, min_support=MIN_SUPPORT, use_colnames=True)
        rules = association_rules(itemsets, len(baskets), min_threshold=MIN_CONFIDENCE - 1e-12)
    return len(rules), round(rules.support.sum() * len(baskets))


CASES = [
    Case(
        f"association_rules macro, Complete Journey product types, support {MIN_SUPPORT}",
        ours,
        {"mlxtend": mlxtend},
        target="5×",
        prepare=prepare,
    )
]
