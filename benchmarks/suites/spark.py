"""Itemsets and rules on Spark, beside MLlib's FPGrowth on the same cluster.

Each goes from a Parquet file of lines to stored results, with the JVM started. MLlib makes only rules with one
item on the right, so everyone is asked for those. Larger inputs are copies of Complete Journey under new basket
numbers, so they hold the same patterns. SPARK_MASTER names a cluster that shares benchmarks/.work; the default
is local mode.
"""

import os
from contextlib import contextmanager
from functools import partial

from benchmarks.data import WORK, complete_journey
from benchmarks.runner import PYTHON, Case

FOLDER = WORK / "spark"
URL = os.environ.get("SPARK_MASTER")
BASKETS, COUNT, CONFIDENCE = 155_848, 156, 0.5


def lines(item, copies):
    return FOLDER / f"{item}_{copies}.parquet"


def prepare(item, copies):
    import duckdb

    FOLDER.mkdir(parents=True, exist_ok=True)
    if not lines(item, copies).exists():
        duckdb.sql(f"""
            select basket_id::bigint * 1000 + copy as basket, {item} as item
            from range({copies}) as copies (copy), '{complete_journey("transactions")}'
            left join '{complete_journey("products")}' using (product_id)
            order by copy, basket""").write_parquet(str(lines(item, copies)))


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


def on_spark(method, item, copies, clock):
    from warehouse import Warehouse

    options = {"min_confidence": CONFIDENCE, "max_consequent": 1} if method == "rules" else {}
    options |= {"engine": "spark", "spark_url": URL, "spark_folder": str(FOLDER)}
    with cluster():
        with clock:
            found = Warehouse(FOLDER).mine(method, lines(item, copies), min_count=COUNT * copies, **options)
        return len(found)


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


def case(method, item, copies):
    given = (method, item, copies)
    return Case(
        f"{method} on Spark, Complete Journey by {item}, ×{copies}",
        PYTHON,
        partial(on_spark, *given),
        {"MLlib": partial(mllib, *given)},
        target="2×",
        prepare=partial(prepare, item, copies),
        large=True,
    )


CASES = [case("rules", "product_id", 1), case("rules", "product_id", 10), case("itemsets", "product_type", 1)]
