"""What all clusterings promise."""

import subprocess
import sys

import numpy as np
import pytest

from warehouse import Warehouse
from warehouse.mining.clusters.common import partition

METHODS = {
    "kmeans": {"k": 3},
    "pam": {"k": 3},
    "clara": {"k": 3},
    "clarans": {"k": 3},
    "dbscan": {"min_points": 4},
    "hdbscan": {},
    "sting": {},
    "wavecluster": {},
    "clique": {},
}
every_method = pytest.mark.parametrize(("method", "options"), METHODS.items(), ids=list(METHODS))


@every_method
def test_row_order_and_threads_make_no_difference(mine, write, method, options):
    random = np.random.default_rng(0)
    points = random.normal(size=({"kmeans": 9000, "dbscan": 9000, "hdbscan": 17_000}.get(method, 2500), 2)).round(2)
    results = []
    for threads in (1, 3):
        warehouse = Warehouse(write(f"{threads}/warehouse.yml", f"threads: {threads}").parent)
        shuffled = random.permutation(points)
        rows = sorted(zip(*mine(method, shuffled, warehouse, **options).values(), strict=True))
        quality = mine(method, shuffled, warehouse, result="quality", **options)
        results.append((rows, quality))
    assert results[0][0] == results[1][0]
    np.testing.assert_equal(results[0][1], results[1][1])


@every_method
def test_unusable_rows_stay_and_are_counted(cli, method, options):
    query = """
        select range as id, case range when 1 then null when 2 then 'nan' when 3 then 'inf'
            else (range % 3 * 10)::double end as x, range % 2 as y from range(60)
    """
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    outcome = cli("mine", method, query, "--columns", "x,y", "--format", "json", *flags)
    assert {row["id"] for row in outcome.json()} == set(range(60))
    assert [row["id"] for row in outcome.json() if row["cluster"] is None] == [1, 2, 3]
    assert "No cluster for 3 rows" in outcome.err


@every_method
@pytest.mark.parametrize("rows", [0, 2])
def test_no_usable_rows(wh, method, options, rows):
    query = f"select null::double as x from range({rows})"
    assert wh.mine(method, query, columns="x", **options).select("cluster").fetchall() == [(None,)] * rows
    assert wh.mine(method, query, columns="x", result="centers", **options).fetchall() == []
    quality = wh.mine(method, query, columns="x", result="quality", **options)
    assert quality.select("clusters, skipped").fetchall() == [(0, rows)]


@every_method
def test_awkward_column_names(wh, method, options):
    columns = ["cluster", 'it\'s "größe"', "size", "x1", "count", "source"]
    query = """
        select range % 3 as cluster, range % 3 as "it's ""größe""\", 1 as size, 2 as x1, 3 as count, 4 as source,
            5 as distance, 6 as rowid, 7 as _spare, 8 as role, 9 as hash, 10 as cell from range(30)
    """
    found = wh.mine(method, query, columns=columns, **options)
    assert found.columns[:12] == wh.sql(query).columns
    assert found.columns[12] == "cluster_2"
    centers = wh.mine(method, query, columns=columns, result="centers", **options)
    assert centers.columns[:3] == ["cluster_2", "size_2", "share"]


def test_no_method_imports_pandas(write, tmp_path):
    models = {method: {"method": method, **options} for method, options in METHODS.items() if method != "hdbscan"}
    models["normalize"] = {"method": "normalize", "by": "y"}
    models = {name: {"from": "points", "columns": ["x", "y"], **model} for name, model in models.items()}
    write("marts/m/mart.yml", f"models: {models}")
    write("marts/m/points.sql", "select nullif(range % 7, 0) as x, range % 11 as y from range(300)")
    write("marts/m/udfs.sql", "select rescale(x, 1, 2) as a, nearest_center([x], [[0], [5]]) as b from points")
    script = "import sys, warehouse; warehouse.Warehouse().run(); print('pandas' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "False"


@pytest.mark.parametrize("k", [7, "auto"])
def test_kmeans_keeps_its_partition_until_the_features_change(wh, write, k):
    """Uniform points converge slowly, so one more iteration would move some of them."""
    write("marts/m/mart.yml", f"models: {{c: {{method: kmeans, from: points, columns: [y, x], k: {k}}}}}")
    points = "select range as id, hash(id) % 9973 as x, hash(id, 1) % {} as y, {} as other from range(20000)"
    results = []
    for height, other in [(997, 1), (997, 2), (991, 2)]:
        write("marts/m/points.sql", points.format(height, other))
        wh.run()
        assert wh.sql("select distinct other from m.c").fetchall() == [(other,)]
        results.append([wh.sql(f"from {table} order by all").fetchall() for table in ("m.c_centers", "m.c_quality")])
    assert results[0] == results[1]
    assert [row[3:5] for row in results[1][0]] != [row[3:5] for row in results[2][0]]


def test_a_rebuild_on_the_same_points_changes_no_number(wh, write):
    """The points form dense regions of very different widths."""
    models = {name: {"method": name, "from": "points", "columns": ["x", "y"], **METHODS[name]} for name in METHODS}
    write("marts/m/mart.yml", f"models: {models}")
    points = "select range as id, sqrt(hash(id) % 99991) as x, ln(1 + hash(id, 1) % 9973) as y, {} as z from range(900)"
    results = []
    for z in (1, 2):
        write("marts/m/points.sql", points.format(z))
        wh.run()
        query = "select list((id, cluster) order by id, cluster) from m.{} where z = {}"
        results.append({name: wh.sql(query.format(name, z)).fetchall() for name in models})
    assert [name for name in models if results[0][name] != results[1][name]] == []


@pytest.fixture
def rebuild(write, tmp_path):
    """Builds a project whose model clusters blobs of the given places and sizes."""

    def rebuild(model, sizes):
        random = np.random.default_rng(sum(sizes.values()))
        lines = [f"{at},{at + random.random()},{random.random()}" for at, size in sizes.items() for _ in range(size)]
        write("data/points.csv", "\n".join(["blob,x,y", *lines]))
        columns = "{blob: integer, x: double, y: double}"
        write(
            "etl/points.yml",
            f"sources: {{points: {{path: data/points.csv, columns: {columns}, on_change: replace}}}}\n"
            "facts: {points: {from: points}}",
        )
        write("marts/m/mart.yml", f"kind: dependent\nmodels: {{c: {{from: core.points, columns: [x, y], {model}}}}}")
        warehouse = Warehouse(tmp_path)
        warehouse.run()
        return dict(warehouse.sql("select blob, mode(cluster) from m.c group by blob").fetchall())

    return rebuild


@pytest.mark.parametrize(
    ("model", "max_inlined"),
    [("method: kmeans, k: 3, scale: none", 6), ("method: pam, k: 3, metric: manhattan, scale: none", 5)],
)
def test_numbers_stay_with_their_segments_and_the_macro_agrees(
    rebuild, shell, tmp_path, monkeypatch, model, max_inlined
):
    monkeypatch.setattr(partition, "MAX_INLINED_VALUES", max_inlined)
    assert rebuild(model, {0: 60, 10: 40, 20: 20}) == {0: 0, 10: 1, 20: 2}
    assert rebuild(model, {0: 10, 10: 30, 20: 90}) == {0: 0, 10: 1, 20: 2}
    query = "select bool_and(m.c_assign(x, y) = cluster) as same, max(m.c_assign(null, 1)) as unknown from m.c"
    assert shell(query, tmp_path / "warehouse.duckdb") == [{"same": True, "unknown": None}]


def test_a_new_dense_region_does_not_inherit_a_number(rebuild):
    model = "method: dbscan, eps: 1, min_points: 3"
    assert rebuild(model, {0: 60, 10: 40}) == {0: 0, 10: 1}
    assert rebuild(model, {10: 20, 50: 90}) == {10: 1, 50: 2}


def test_sting_regions_from_the_stock_shell(rebuild, shell, tmp_path):
    rebuild("method: sting, grid: 8", {0: 60, 10: 40})
    query = "select sum(count)::integer as count from m.c_within(5, 20, -1, 2)"
    assert shell(query, tmp_path / "warehouse.duckdb") == [{"count": 40}]
