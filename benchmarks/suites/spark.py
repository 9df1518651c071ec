"""Itemsets and rules on Spark: against MLlib's FPGrowth on the same cluster, and against ourselves on DuckDB.

Each goes from a Parquet file of lines to stored results, with the JVM started. MLlib makes only rules with one
item on the right, so everyone is asked for those. Larger inputs are copies of Complete Journey under new basket
numbers, so they hold the same patterns. SPARK_MASTER names a cluster that shares benchmarks/.work; the default
is local mode.
"""

import os
from contextlib import contextmanager
from functools import partial

import duckdb

from benchmarks.data import WORK, complete_journey
from benchmarks.runner import PYTHON, Case
from warehouse import Warehouse
from warehouse.engine.render import Name, compose

FOLDER = WORK / "spark"
URL = os.environ.get("SPARK_MASTER")
BASKETS, COUNT, CONFIDENCE = 155_848, 156, 0.5


def lines(item, copies):
    return FOLDER / f"{item}_{copies}.parquet"


def prepare(item, copies):
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not lines(item, copies).exists():
        query = compose(
            "select basket_id::bigint * 1000 + copy as basket, {} as item "
            "from range({}) as copies (copy), {} left join {} using (product_id) order by copy, basket",
            Name(item),
            copies,
            complete_journey("transactions"),
            complete_journey("products"),
        )
        duckdb.sql(query.text).write_parquet(str(lines(item, copies)))


@contextmanager
def cluster():
    """Stopped after each trial, since an idle application would keep its executors from the next contender."""
    from warehouse.engine.spark.cluster import connected

    with connected(URL, {"spark.driver.memory": "8g"}) as spark:
        try:
            spark.range(1).count()
            yield spark
        finally:
            spark.stop()


def mined(method, item, copies, clock, **engine):
    options = {"min_confidence": CONFIDENCE, "max_consequent": 1} if method == "rules" else {}
    wh = Warehouse(FOLDER)
    with clock:
        found = wh.mine(method, lines(item, copies), min_count=COUNT * copies, **options, **engine)
    return found.count("*").fetchall()[0][0]


def on_spark(method, item, copies, clock):
    with cluster():
        return mined(method, item, copies, clock, engine="spark", spark_url=URL, spark_folder=str(FOLDER))


def mllib(method, item, copies, clock):
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql.functions import collect_set

    out = str(FOLDER / "mllib")
    with cluster() as spark:
        with clock:
            rows = spark.read.parquet(str(lines(item, copies)))
            baskets = rows.groupBy("basket").agg(collect_set("item").alias("items")).cache()
            model = FPGrowth(
                minSupport=(COUNT * copies - 0.5) / (BASKETS * copies),
                minConfidence=CONFIDENCE,
                numPartitions=4 * spark.sparkContext.defaultParallelism,
            ).fit(baskets)
            itemsets = model.freqItemsets.cache()  # or the rules would mine them again for each join
            (model.associationRules if method == "rules" else itemsets).write.mode("overwrite").parquet(out)
        return spark.read.parquet(out).count()


def case(method, item, copies, *, with_mllib=True):
    given = (method, item, copies)
    peers = {"MLlib FPGrowth": partial(mllib, *given)} if with_mllib else {}
    return Case(
        f"{method} on Spark, Complete Journey by {item}, ×{copies}",
        PYTHON,
        partial(on_spark, *given),
        peers | {"ours on DuckDB": partial(mined, *given)},
        target="2× MLlib" if with_mllib else "",
        prepare=partial(prepare, item, copies),
        large=True,
    )


CASES = [
    *(case(method, "product_type", copies) for copies in (1, 10) for method in ("itemsets", "rules")),
    *(case("rules", "product_id", copies) for copies in (1, 10)),
    case("rules", "product_id", 100, with_mllib=False),
]
