"""Clustering, scaling and sampling. A clustering counts only if its cost is about as low as the peer's."""

from dataclasses import replace
from functools import partial

from benchmarks.inputs import Input
from benchmarks.interfaces import Work, within
from benchmarks.peers import clusters as peers
from benchmarks.peers import in_sql
from benchmarks.peers.clusters import K

SMALL, LARGE = 10_000, 2_000_000


def columns(width):
    return [f"x{place}" for place in range(width)]


def blobs(rows, width, evenness=5.0):
    """Overlapping Gaussian blobs of unequal size."""
    import numpy as np
    import pyarrow as pa

    random = np.random.default_rng(0)
    blob = random.choice(K, rows, p=random.dirichlet(np.full(K, evenness)))
    centers = random.uniform(-1, 1, (width, K)) * 24 / width**0.75
    return pa.table({name: centers[at][blob] + random.normal(size=rows) for at, name in enumerate(columns(width))})


def as_cheap(slack, ours, theirs):
    return ours[0] <= theirs[0] * (1 + slack)


def work(method, rows, width, options, *rest, points=None, **details):
    points = points or Input(f"{rows:,} × {width}", partial(blobs, rows, width))
    options = options if method == "sample" else {"columns": columns(width), **options}
    return Work(f"{method}, {points.name}", method, points, options, *rest, large=rows * width > 1e6, **details)


def kmeans(rows, width, **details):
    rivals = {"scikit-learn": peers.sklearn_kmeans, "faiss": peers.faiss_kmeans}
    options = {"k": K, "scale": "none"}
    return work(
        "kmeans", rows, width, options, "sum(distance ** 2)", rivals, partial(as_cheap, 0.001), "1.5×", **details
    )


def medoids(method, rows, width, **details):
    rivals = {"FasterPAM": peers.faster_pam} if method == "pam" else {"FasterPAM on samples": peers.faster_clara}
    agree, target = partial(as_cheap, 0.001 if method == "pam" else 0.03), "1.5×" * (method == "pam")
    return work(method, rows, width, {"k": K, "scale": "none"}, "sum(distance)", rivals, agree, target, **details)


def dbscan(rows, width, eps, **details):
    """In 8 columns the dbscan package misses core points. On millions, scikit-learn is far behind it."""
    rivals = {"dbscan": partial(peers.pypi_dbscan, eps)} if width == 2 else {}
    if rows <= SMALL:
        rivals["scikit-learn"] = partial(peers.sklearn_dbscan, eps)
    answer = "count(distinct cluster), count(*) filter (role = 'core'), count(*) filter (role = 'noise')"
    return work("dbscan", rows, width, {"eps": eps, "min_points": 10}, answer, rivals, target="1.5×", **details)


def hdbscan(rows):
    min_size = rows // 100
    options = {"min_size": min_size, "min_points": 10, "scale": "none"}
    rivals = {
        "hdbscan": partial(peers.library_hdbscan, min_size),
        "fast_hdbscan": partial(peers.fast_hdbscan, min_size),
    }
    answer = "count(distinct cluster), count(*) filter (cluster >= 0)"
    return work("hdbscan", rows, 2, options, answer, rivals, within(0.01), "0.87×")


def in_shops(rows):
    """Two numbers and a text, in groups of a thousand rows."""
    import numpy as np

    shops = np.arange(rows) % (rows // 1000)
    return blobs(rows, 2).append_column("shop", [shops]).append_column("tier", [np.array(["a", "b", "c"])[shops % 3]])


def from_sql(rows):
    """Table functions, and the UDFs that fit under `group by`."""
    points = Input(f"{rows:,} rows of {rows // 1000:,} shops", partial(in_shops, rows))
    mixed = work(
        "kmeans", rows, 2, {"k": K, "columns": ["x0", "x1", "tier"], "scale": "rank"}, "count(*)", points=points
    )
    yield from replace(mixed, name=f"kmeans by ranks and text, {rows:,} rows").everywhere()
    call = f"from kmeans(lab.input, columns := {columns(8)}, k := {K}, scale := 'none')"
    yield from replace(kmeans(rows, 8), name=f"kmeans as a table function, {rows:,} × 8", target="").as_query(call)
    fitted = "select input.*, {} from lab.input join (select shop, {} as fit from lab.input group by shop) using (shop)"
    kmeans_fit = fitted.format("nearest_center([x0, x1], fit).distance as distance", "kmeans_fit(list([x0, x1]), 4)")
    normalize_fit = fitted.format("rescale(x0, fit.center, fit.spread) as scaled", "normalize_fit(list(x0), 'zscore')")
    for query, name, answer, rivals, agree in (
        (
            kmeans_fit,
            "kmeans_fit",
            "sum(distance ** 2)",
            {"scikit-learn": peers.kmeans_by_group},
            partial(as_cheap, 0.001),
        ),
        (normalize_fit, "normalize_fit", "sum(abs(scaled))", {"pandas": peers.scaled_by_group}, within(1e-6)),
    ):
        yield from work(name, rows, 2, {}, answer, rivals, agree, points=points).as_query(query)


def normalize(rows, width):
    answer, rivals = "sum(abs(x0_scaled)), max(x1_scaled)", {"scikit-learn": peers.sklearn_scaler}
    return work("normalize", rows, width, {"scale": "zscore"}, answer, rivals, within(1e-6), "2×")


def applied_in_sql(work):
    return replace(work, name=f"{work.name}, apply: sql", options={**work.options, "apply": "sql"})


def sample(rows):
    query = f"from lab.input using sample reservoir({rows // 10} rows) repeatable (0)"
    return work("sample", rows, 8, {"size": rows // 10}, "count(*)", {"plain DuckDB": partial(in_sql, query)})


def grid(method, rows):
    return work(method, rows, 2, {}, "count(*)")


def macros(rows):
    given = ", ".join(columns(8))
    squares = " + ".join(f"(input.{name} - centers.{name}) ** 2" for name in columns(8))
    yield kmeans(rows, 8).own_macro(
        f"assign to 16 centres, {rows:,} × 8",
        f"select lab.result_assign({given}) as cluster from lab.input",
        "sum(cluster)",
        {
            "plain DuckDB": f"select arg_min(centers.cluster, {squares}) as cluster "
            "from lab.input, lab.result_centers as centers group by input.rowid"
        },
    )
    scaled = ", ".join(f"{name}: ({name} - avg({name}) over ()) / stddev_pop({name}) over ()" for name in columns(8))
    yield normalize(rows, 8).own_macro(
        f"scale, {rows:,} × 8",
        f"select lab.result_scale({given}) as scaled from lab.input",
        "sum(abs(scaled.x0))",
        {"plain DuckDB": f"select {{{scaled}}} as scaled from lab.input"},
        agree=within(1e-6),
    )
    yield grid("sting", rows).own_macro(
        f"rows within a region, {rows:,} × 2",
        "select sum(count) as count from lab.result_within(-5, 5, -5, 5)",
        "sum(count)",
        {"plain DuckDB": "select count(*) as count from lab.input where abs(x0) <= 5 and abs(x1) <= 5"},
        agree=at_least,
    )


def at_least(ours, theirs):
    """The cells that the region's edge cuts are counted whole."""
    return ours >= theirs


def at_size(rows):
    for each in (
        kmeans(rows, 8),
        medoids("pam", 1000 if rows == SMALL else 10_000, 8),
        medoids("clara", rows, 8),
        medoids("clarans", rows, 8),
        dbscan(rows, 2, 0.3 if rows == SMALL else 0.03),
        *(grid(method, rows) for method in ("sting", "clique", "wavecluster")),
        normalize(rows, 8),
        sample(rows),
    ):
        yield from each.everywhere()
    yield from macros(rows)


SKEWED = Input("1,000,000 × 2, skewed", partial(blobs, 1_000_000, 2, 0.1))
IN_LITTLE_MEMORY = Input("10,000,000 × 8 in 400 MB", partial(blobs, 10_000_000, 8), "memory_limit: 400MB")

CASES = [
    *at_size(SMALL),
    *at_size(LARGE),
    *(case for rows in (SMALL, 100_000) for case in hdbscan(rows).everywhere()),
    *(case for rows in (SMALL, 500_000) for case in from_sql(rows)),
    *(make(*shape).in_python() for make in (kmeans, normalize) for shape in ((LARGE, 2), (LARGE, 32), (100_000, 200))),
    *(applied_in_sql(normalize(LARGE, width)).in_python() for width in (2, 8)),
    dbscan(SMALL, 8, 2.0).in_python(),
    dbscan(1_000_000, 2, 0.04, points=SKEWED).in_python(),
    kmeans(1_000_000, 2, points=SKEWED).in_python(),
    work("clara", 10_000_000, 8, {"k": K}, "count(*)", points=IN_LITTLE_MEMORY, target="1,000 MB").in_python(),
]
