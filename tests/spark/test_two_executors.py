"""A cluster of two executor processes, and what happens when they are lost."""

import time

import pytest

from warehouse import Warehouse
from warehouse.engine.progress import Progress
from warehouse.errors import DataError

pytestmark = pytest.mark.xdist_group("spark")

URL = "local-cluster[2,1,2048]"
MART = """
kind: independent
sources:
  lines: {path: lines.csv, columns: {basket: integer, item: text}}
models:
  pairs: {method: itemsets, from: lines, min_count: COUNT, max_size: 2, engine: spark}
"""


def executors(spark):
    return set(spark._jvm.scala.jdk.javaapi.CollectionConverters.asJava(spark._jsc.sc().getExecutorIds()))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


class Outage(Progress):
    """Has Spark replace its executors, once a search is under way."""

    def __init__(self, spark):
        self.spark = spark

    def update(self, detail):
        lost = executors(self.spark)
        for executor in lost:
            self.spark._jsc.sc().killAndReplaceExecutor(executor)
        wait_until(lambda: not lost & executors(self.spark))


def test_two_executors_mine_and_their_loss_leaves_the_file(start_spark, write, tmp_path):
    spark = start_spark(URL, **{"spark.sql.shuffle.partitions": "2"})
    wait_until(lambda: len(executors(spark)) == 2)
    baskets = enumerate(("bmw", "bsml", "mbl", "ms", "rbl"))
    write("lines.csv", "basket,item\n" + "".join(f"{basket},{item}\n" for basket, items in baskets for item in items))
    write("warehouse.yml", f"spark: {{url: '{URL}'}}")
    write("marts/shop/mart.yml", MART.replace("COUNT", "2"))
    wh = Warehouse(tmp_path)
    wh.run()
    counts = {"".join(items): count for items, count in wh.sql("select items, count from shop.pairs").fetchall()}
    assert counts == {"b": 4, "m": 4, "l": 3, "s": 2, "bm": 3, "bl": 3, "lm": 2, "ms": 2}

    published = wh.database.read_bytes()
    write("marts/shop/mart.yml", MART.replace("COUNT", "3"))
    with pytest.raises(DataError, match="Spark lost an executor") as error:
        Warehouse(tmp_path, progress=Outage(spark)).run()
    assert "java" not in str(error.value)
    assert wh.database.read_bytes() == published
