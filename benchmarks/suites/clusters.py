"""Clustering and normalization, from a DuckDB table to a DuckDB table."""

from functools import partial

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.data import WORK
from benchmarks.runner import Case
from warehouse import Warehouse

K = 16
RESTARTS = {10_000: 10, 2_000_000: 1}  # for the peers; we always make ten
SLACK = 1.001  # costs this close count as equal


def folder(rows, width):
    return WORK / "clusters" / f"{rows}x{width}"


def columns(width):
    return [f"x{place}" for place in range(width)]


def prepare(rows, width):
    """Overlapping Gaussian blobs of unequal size, as the table `points` of a warehouse file."""
    path = folder(rows, width) / "warehouse.duckdb"
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    blob = random.choice(K, rows, p=random.dirichlet(np.full(K, 5)))
    centers = random.uniform(-1, 1, (width, K)) * 24 / width**0.75
    table = pa.table({name: centers[at][blob] + random.normal(size=rows) for at, name in enumerate(columns(width))})
    with duckdb.connect(path.with_suffix(".draft")) as db:
        db.from_arrow(table).create("points")
    path.with_suffix(".draft").rename(path)


def ours(method, answer, rows, width, clock, **options):
    warehouse = Warehouse(folder(rows, width))
    warehouse.sql("select sum(columns(*)) from points").fetchall()
    with clock:
        result = warehouse.mine(method, "points", columns=columns(width), **options)
    return result.aggregate(answer).fetchall()[0]


def peer(add_columns, answer, rows, width, clock):
    with duckdb.connect() as db:
        db.execute(f"attach '{folder(rows, width) / 'warehouse.duckdb'}' as file (read_only)")
        db.execute("select sum(columns(*)) from file.points").fetchall()
        with clock:
            frame = db.sql("select * from file.points").df()
            db.from_df(frame.assign(**add_columns(frame.to_numpy()))).create("result")
        return db.table("result").aggregate(answer).fetchall()[0]


def sklearn_kmeans(points):
    from sklearn.cluster import KMeans

    model = KMeans(K, n_init=RESTARTS[len(points)], random_state=0).fit(points)
    gaps = points - model.cluster_centers_[model.labels_]
    return {"cluster": model.labels_, "distance": np.sqrt(np.einsum("ij,ij->i", gaps, gaps))}


def faiss_kmeans(points):
    import faiss

    points = np.ascontiguousarray(points, np.float32)
    model = faiss.Kmeans(points.shape[1], K, nredo=10, seed=0)  # it trains on 256 rows a centre
    model.train(points)
    squares, labels = model.assign(points)
    return {"cluster": labels, "distance": np.sqrt(np.maximum(squares, 0))}


def faster_pam(points):
    import kmedoids
    from sklearn.metrics.pairwise import euclidean_distances

    matrix = euclidean_distances(points)
    found = kmedoids.fasterpam(matrix, K, random_state=0)
    return {"cluster": found.labels, "distance": matrix[np.arange(len(points)), found.medoids[found.labels]]}


def roles(labels, core):
    import pandas as pd

    return {"cluster": labels, "role": pd.Categorical.from_codes((labels >= 0) * 1 + core, ["noise", "border", "core"])}


def sklearn_dbscan(eps, points):
    from sklearn.cluster import DBSCAN

    model = DBSCAN(eps, min_samples=10, n_jobs=-1).fit(points)
    core = np.zeros(len(points), bool)
    core[model.core_sample_indices_] = True
    return roles(model.labels_, core)


def pypi_dbscan(eps, points):
    from dbscan import DBSCAN

    return roles(*DBSCAN(np.ascontiguousarray(points), eps=eps, min_samples=10))


def sklearn_scaler(scale, points):
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    scaled = (StandardScaler() if scale == "zscore" else MinMaxScaler()).fit_transform(points)
    return {f"{name}_scaled": scaled[:, at] for at, name in enumerate(columns(points.shape[1]))}


def clara_in_little_memory(rows, width, clock):
    """The result alone is near the limit, so DuckDB is told to spill it."""
    (folder(rows, width) / "warehouse.yml").write_text("memory_limit: 400MB\n")
    with Warehouse(folder(rows, width)) as warehouse:
        with clock:
            result = warehouse.mine("clara", "points", columns=columns(width), k=K)
        return result.aggregate("count(cluster)").fetchall()[0]


def as_cheap(mine, theirs):
    return mine[0] <= theirs[0] * SLACK


def case(method, rows, width, answer, peers, target, agree, label="", **options):
    return Case(
        f"{method}{label}, {rows:,} × {width}",
        partial(ours, method, answer, rows, width, **options),
        {name: partial(peer, each, answer, rows, width) for name, each in peers.items()},
        target,
        agree,
        partial(prepare, rows, width),
        large=rows * width > 16_000_000 or (method == "dbscan" and rows * width > 2_000_000),
    )


SHAPES = [(rows, width) for rows in (10_000, 2_000_000) for width in (2, 8, 32)]
KMEANS_PEERS = {"scikit-learn": sklearn_kmeans, "faiss": faiss_kmeans}
DBSCAN_ANSWER = "count(distinct cluster), count(*) filter (role = 'core'), count(*) filter (role = 'noise')"

CASES = [
    *(
        case("kmeans", *shape, "sum(distance ** 2)", KMEANS_PEERS, "2×", as_cheap, k=K, scale="none")
        for shape in SHAPES
    ),
    *(
        case("pam", 10_000, width, "sum(distance)", {"FasterPAM": faster_pam}, "1.5×", as_cheap, k=K, scale="none")
        for width in (2, 8, 32)
    ),
    *(
        case(
            "dbscan",
            rows,
            width,
            DBSCAN_ANSWER,
            # In 8 columns, the dbscan package misses core points that scikit-learn and we find.
            {"scikit-learn": partial(sklearn_dbscan, eps)}
            | ({"dbscan": partial(pypi_dbscan, eps)} if width == 2 else {}),
            target,
            np.array_equal,
            eps=eps,
            min_points=10,
        )
        for rows, width, eps, target in [
            (10_000, 2, 0.3, "1.5× dbscan"),
            (10_000, 8, 2.0, ""),
            (1_000_000, 2, 0.04, "10× scikit-learn, 1.5× dbscan"),
            (2_000_000, 2, 0.03, "1.5× dbscan"),
        ]
    ),
    *(
        case(
            "normalize",
            *shape,
            "sum(abs(x0_scaled)), max(x1_scaled)",
            {"pandas + scikit-learn": partial(sklearn_scaler, "zscore")},
            "2×",
            np.allclose,
            f" in {apply}",
            scale="zscore",
            apply=apply,
        )
        for shape in SHAPES
        for apply in ("python", "sql")
    ),
    Case(
        "clara, 10,000,000 × 8",
        partial(clara_in_little_memory, 10_000_000, 8),
        target="1 GB",
        prepare=partial(prepare, 10_000_000, 8),
        large=True,
    ),
]
