"""Clustering and scaling. Each gives the input with further columns."""

from functools import wraps

K = 16


def _adds_columns(work):
    @wraps(work)
    def peer(*arguments):
        frame = arguments[-1].table("lab.input").df()
        points = frame.filter(regex=r"^x\d+$").to_numpy()
        return frame.join(type(frame)(work(*arguments[:-1], points)))

    return peer


@_adds_columns
def sklearn_kmeans(points):
    """We always make ten starts. On large input, it is let off with one."""
    import numpy as np
    from sklearn.cluster import KMeans

    model = KMeans(K, n_init=10 if len(points) <= 10_000 else 1, random_state=0).fit(points)
    gaps = points - model.cluster_centers_[model.labels_]
    return {"cluster": model.labels_, "distance": np.sqrt(np.einsum("ij,ij->i", gaps, gaps))}


@_adds_columns
def faiss_kmeans(points):
    import faiss
    import numpy as np

    points = np.ascontiguousarray(points, np.float32)
    model = faiss.Kmeans(points.shape[1], K, nredo=10, seed=0)  # it trains on 256 rows a centre
    model.train(points)
    squares, labels = model.assign(points)
    return {"cluster": labels, "distance": np.sqrt(np.maximum(squares, 0))}


@_adds_columns
def faster_pam(points):
    import kmedoids
    from scipy.spatial.distance import cdist

    matrix = cdist(points, points)
    found = kmedoids.fasterpam(matrix, K, random_state=0)
    return {"cluster": found.labels, "distance": matrix[range(len(points)), found.medoids[found.labels]]}


@_adds_columns
def faster_clara(points):
    """The best of FasterPAM on five samples of a thousand rows."""
    import kmedoids
    import numpy as np
    from scipy.spatial.distance import cdist

    random, tries = np.random.default_rng(0), []
    for _ in range(5):
        sample = points[random.choice(len(points), 1000, replace=False)]
        distances = cdist(points, sample[kmedoids.fasterpam(cdist(sample, sample), K, random_state=0).medoids])
        labels = distances.argmin(axis=1)
        tries.append({"cluster": labels, "distance": np.take_along_axis(distances, labels[:, None], 1)[:, 0]})
    return min(tries, key=lambda each: each["distance"].sum())


@_adds_columns
def sklearn_dbscan(eps, points):
    import numpy as np
    from sklearn.cluster import DBSCAN

    model = DBSCAN(eps, min_samples=10, n_jobs=-1).fit(points)
    core = np.zeros(len(points), bool)
    core[model.core_sample_indices_] = True
    return _roles(model.labels_, core)


@_adds_columns
def pypi_dbscan(eps, points):
    import numpy as np
    from dbscan import DBSCAN

    return _roles(*DBSCAN(np.ascontiguousarray(points), eps=eps, min_samples=10))


@_adds_columns
def library_hdbscan(min_size, points):
    """With threads, as its worker processes would stay for five minutes and keep this one from ending."""
    import joblib
    from hdbscan import HDBSCAN

    with joblib.parallel_config(backend="threading"):
        model = HDBSCAN(min_size, 9, approx_min_span_tree=False).fit(points)
    return {"cluster": model.labels_, "strength": model.probabilities_}


@_adds_columns
def fast_hdbscan(min_size, points):
    import numpy as np
    from fast_hdbscan import HDBSCAN

    model = HDBSCAN(min_cluster_size=min_size, min_samples=9).fit(np.ascontiguousarray(points))
    return {"cluster": model.labels_, "strength": model.probabilities_}


def kmeans_by_group(db):
    import numpy as np
    from sklearn.cluster import KMeans

    frame = db.table("lab.input").df()
    distances = np.empty(len(frame))
    for rows in frame.groupby("shop").indices.values():
        distances[rows] = KMeans(4, n_init=10, random_state=0).fit_transform(frame[["x0", "x1"]].values[rows]).min(1)
    return frame.assign(distance=distances)


def scaled_by_group(db):
    frame = db.table("lab.input").df()
    groups = frame.groupby("shop").x0
    return frame.assign(scaled=(frame.x0 - groups.transform("mean")) / groups.transform("std", ddof=0))


def _roles(labels, core):
    import pandas as pd

    return {"cluster": labels, "role": pd.Categorical.from_codes((labels >= 0) * 1 + core, ["noise", "border", "core"])}


@_adds_columns
def sklearn_scaler(points):
    from sklearn.preprocessing import StandardScaler

    return {f"x{at}_scaled": column for at, column in enumerate(StandardScaler().fit_transform(points).T)}
