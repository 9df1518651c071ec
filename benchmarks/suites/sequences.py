"""Sequential patterns beside PyPI's prefixspan and rusket, each from a DuckDB table to a DuckDB table.

Both peers take one item an event. So for them a household's trip is the product category on which it
spent most, and whole baskets are mined by our algorithms alone.
"""

from functools import partial

import duckdb
import pyarrow as pa

from benchmarks.data import WORK, complete_journey, datasets
from benchmarks.runner import Case
from warehouse import Warehouse

DATABASE = WORK / "sequences" / "warehouse.duckdb"
CHECKSUM = "count(*), sum(count), sum(count * len(pattern))"

BASKETS = """
    select household_id as sequence, transaction_timestamp as position, product_category as item,
        sum(sales_value) as spent
    from read_parquet($transactions) join read_parquet($products) using (product_id)
    where product_category is not null
    group by all
"""
TRIPS = "select distinct on (sequence, position) * from baskets order by sequence, position, round(spent, 2) desc, item"


def read_spmf(path):
    """A file in which -1 ends an event and -2 a sequence, as rows of (sequence, position, item)."""
    rows = [
        (sequence, position, int(item))
        for sequence, text in enumerate(path.read_text().split("-2"))
        for position, event in enumerate(text.split("-1"))
        for item in event.split()
    ]
    return pa.table(list(zip(*rows, strict=True)), ["sequence", "position", "item"])


def prepare():
    if DATABASE.exists():
        return
    public = {name: read_spmf(datasets() / "sequences" / f"{name}.txt") for name in ("SIGN", "BMS1")}
    files = {table: str(complete_journey(table)) for table in ("transactions", "products")}
    DATABASE.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(DATABASE) as db:
        for name, rows in public.items():
            db.from_arrow(rows).create(name)
        db.execute(f"create table baskets as {BASKETS}", files)
        db.execute(f"create table trips as {TRIPS}")


def ours(table, min_count, clock, algorithm="prefixspan"):
    warehouse = Warehouse(DATABASE.parent)
    warehouse.session()
    with clock:
        patterns = warehouse.mine("sequences", table, min_count=min_count, algorithm=algorithm)
    return patterns.aggregate(CHECKSUM).fetchall()


def peer(mine, table, min_count, clock):
    with duckdb.connect(DATABASE, read_only=True) as db:
        with clock:
            db.register("found", mine(db.table(table), min_count))
            db.execute("create temp table patterns as select * from found")
        return db.table("patterns").aggregate(CHECKSUM).fetchall()


def by_prefixspan(events, min_count):
    from prefixspan import PrefixSpan

    sequences = [row[0] for row in events.aggregate("list(item order by position)", "sequence").fetchall()]
    counts, patterns = zip(*PrefixSpan(sequences).frequent(min_count), strict=True)
    return pa.table({"count": counts, "pattern": patterns})


def by_rusket(events, min_count):
    from rusket import PrefixSpan

    model = PrefixSpan.from_transactions(
        events.select("sequence, position, item").df(),
        user_col="sequence",
        time_col="position",
        item_col="item",
        min_support=min_count,
    )
    return pa.Table.from_pandas(model.mine()).rename_columns(["count", "pattern"])


def against_peers(name, table, min_count, *, large=False):
    return Case(
        f"{name}, count {min_count}",
        partial(ours, table, min_count),
        {
            "prefixspan": partial(peer, by_prefixspan, table, min_count),
            "rusket": partial(peer, by_rusket, table, min_count),
        },
        "10× prefixspan, 2× rusket",
        prepare=prepare,
        large=large,
    )


CASES = [
    against_peers("SIGN", "SIGN", 146),
    against_peers("SIGN", "SIGN", 73, large=True),
    against_peers("BMS1", "BMS1", 60),
    against_peers("BMS1", "BMS1", 36, large=True),
    against_peers("Complete Journey trips", "trips", 250),
    against_peers("Complete Journey trips", "trips", 125, large=True),
    Case(
        "Complete Journey whole baskets, count 1850",
        partial(ours, "baskets", 1850),
        {f"our {name}": partial(ours, "baskets", 1850, algorithm=name) for name in ("spade", "gsp")},
        prepare=prepare,
    ),
]
