import fcntl
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

# What BI tools embed. These cannot share an environment with our DuckDB, so each has a folder and a process.
READERS = {
    "1.1": ["duckdb==1.1.3"],
    "1.4": ["duckdb==1.4.5"],
    "1.5": ["duckdb==1.5.6"],
    "sqlalchemy": [
        "duckdb==1.4.5",
        "duckdb-engine==0.17.0",
        "sqlalchemy==2.0.44",
    ],  # the dialect cannot reflect columns in later ones
}


def installed(name):
    cache = Path(sys.prefix) / "readers"
    folder = cache / "+".join(READERS[name]).replace("==", "-")
    try:
        cache.mkdir(exist_ok=True)
        with (cache / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                draft = cache / "installing"
                shutil.rmtree(draft, ignore_errors=True)
                command = [sys.executable, "-m", "pip", "install", "--only-binary", ":all:", "--target", draft]
                subprocess.run([*command, *READERS[name]], capture_output=True, text=True, check=True)
                draft.rename(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        reason = f"cannot install {' '.join(READERS[name])}: {getattr(error, 'stderr', error)}"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return folder


class Reader:
    """Another Python, with another DuckDB, that stays connected between requests."""

    def __init__(self, process):
        self.process = process

    def python(self, code):
        """Runs statements, and gives the value of the last, by way of JSON."""
        print(json.dumps(code), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def connect(self, database=None):
        arguments = f"{str(database)!r}, read_only=True" if database else ""
        self.python(f"import duckdb; db = duckdb.connect({arguments}); db.execute('set enable_progress_bar = false')")
        return self

    def __call__(self, query):
        return self.python(f"db.execute({query!r}).fetchall()")


@pytest.fixture(scope="module")
def reader():
    """Gives the reader of that name, or one with our own DuckDB."""
    with ExitStack() as stack:
        started = {}

        def reader(name):
            if name not in started:
                path = {"PYTHONPATH": str(installed(name))} if name in READERS else {}
                command = [sys.executable, "-P", Path(__file__).with_name("reader.py")]
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
                started[name] = Reader(stack.enter_context(subprocess.Popen(command, env=os.environ | path, **pipes)))
            return started[name]

        yield reader


SHOP = """
sources:
  sales:
    path: data/sales*.csv
    columns:
      id: integer
      product_id: text
      sold_on: date
      amount: {type: "decimal(12,2)", from: Sales Value}
      doubled: {type: double, sql: amount * 2}
  products:
    path: data/products.csv
    columns: {product_id: text, name: text}
dimensions:
  product: {from: products, key: product_id}
facts:
  sales:
    from: sales
    time: sold_on
    dimensions: {product: product_id}
    measures: {amount: sum}
"""


@pytest.fixture
def shop(wh, write):
    """A small project that has not run yet."""
    write("etl/shop.yml", SHOP)
    write("data/products.csv", "product_id,name\na,Apple\nb,=1+1\n")
    write("data/sales_1.csv", "id,product_id,sold_on,Sales Value\n1,a,2024-01-05,10\n2,b,2024-02-06,20\n3,a,,5\n")
    write("marts/shop/totals.sql", "select product_name, sum(amount) as total from core.sales group by all")
    return wh


@pytest.fixture
def sell_more(write):
    return lambda: write("data/sales_2.csv", "id,product_id,sold_on,Sales Value\n4,a,2024-03-01,7\n")
