"""The report of a warehouse with one large model. It fails if the page is not under 10 MB, or hides that it sampled."""

from functools import partial

import duckdb

from benchmarks.data import WORK
from benchmarks.runner import Case
from warehouse import Warehouse

# By name: the input, its columns, and the model.
PROJECTS = {
    "rules": (
        "select b as basket, 'product ' || i as item from range(2000) t(b), range(13) u(i) where hash(b, i) % 10 < 8",
        "{basket: integer, item: text}",
        "{method: rules, from: input, basket: basket, item: item, min_count: 1, min_confidence: 0.1}",
    ),
    "clusters": (
        "select i % 5 + hash(i) % 1000 / 999 as x, i % 5 % 2 + hash(-i) % 1000 / 999 as y from range(1000000) t(i)",
        "{x: double, y: double}",
        "{method: kmeans, from: input, columns: [x, y], k: 5}",
    ),
}
MART = """kind: independent
sources:
  input: {{path: input.parquet, columns: {}}}
models:
  result: {}
"""


def prepare(name):
    folder, (rows, columns, model) = WORK / f"report_{name}", PROJECTS[name]
    (folder / "marts/lab").mkdir(parents=True, exist_ok=True)
    (folder / "marts/lab/mart.yml").write_text(MART.format(columns, model))
    if not (folder / "input.parquet").exists():
        duckdb.sql(rows).write_parquet(str(folder / "input.parquet"))
    warehouse = Warehouse(folder)
    warehouse.run()
    assert warehouse.sql("select count(*) from lab.result").fetchall()[0][0] >= 1_000_000


def ours(name, clock):
    warehouse = Warehouse(WORK / f"report_{name}")
    path = warehouse.directory / "report.html"
    with clock:
        warehouse.report(path)
    assert path.stat().st_size < 10_000_000
    assert "A sample of" in path.read_text("utf-8")
    return path.stat().st_size


CASES = [
    Case(f"report of {title}", partial(ours, name), target="under 10 MB", prepare=partial(prepare, name))
    for name, title in {"rules": "over a million rules", "clusters": "a million clustered rows"}.items()
]
