import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from warehouse.errors import DataError, OptionError

SCALES = ["zscore", "minmax", "none"]


def scaled(windows, scale):
    windows = np.atleast_2d(windows).astype(float)
    if scale == "none":
        return windows
    windows = windows - windows.min(axis=1, keepdims=True)
    spread = (windows.std if scale == "zscore" else windows.max)(axis=1, keepdims=True)
    center = windows.mean(axis=1, keepdims=True) if scale == "zscore" else 0
    return (windows - center) / np.where(spread > 0, spread, 1)


def distances(windows, query, scale, band):
    """Textbook DTW, for all the windows at once. A band of 0 makes it Euclidean."""
    windows, query = scaled(windows, scale), scaled(query, scale)[0]
    cost = {(-1, -1): np.zeros(len(windows))}
    for i in range(len(query)):
        for j in range(max(i - band, 0), min(i + band + 1, len(query))):
            before = [cost[cell] for cell in ((i - 1, j), (i, j - 1), (i - 1, j - 1)) if cell in cost]
            cost[i, j] = (windows[:, i] - query[j]) ** 2 + np.min(before, axis=0)
    return np.sqrt(cost[i, j])


def walk(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).cumsum(axis=-1)


@pytest.mark.parametrize("seed", range(24))
def test_stretches_agree_with_brute_force(mine, seed):
    random = np.random.default_rng(seed)
    scale, metric = SCALES[seed % 3], ["euclidean", "dtw"][seed % 2]
    length, top, overlap = (
        int(random.integers(5, 40)),
        int(random.integers(1, 30)),
        random.choice([0, 0.5, 0.99]),
    )
    series = [walk(seed + 100 * each, random.integers(length, 3000)) for each in range(1, 4)]
    series[0][len(series[0]) // 2] *= 1e7  # a spike must not drown its block in rounding
    series[1] += 1e7
    query = walk(seed, length)
    band, gap = (length // 4 if metric == "dtw" else 0), length - int(overlap * length)
    everything = [
        (distance, number, start)
        for number, each in enumerate(series)
        for start, distance in enumerate(distances(sliding_window_view(each, length), query, scale, band))
    ]
    expected = []
    for distance, number, start in sorted(everything):
        if len(expected) < top and all(number != other or abs(start - at) >= gap for _, other, at in expected):
            expected.append((distance, number, start))
    found = mine("similar", *series, query=list(query), scale=scale, metric=metric, band=0.25, top=top, overlap=overlap)
    assert list(zip(found["s"], found["start_time"], strict=True)) == [each[1:] for each in expected]
    assert found["distance"] == pytest.approx([each[0] for each in expected])


@pytest.mark.parametrize("metric", ["euclidean", "dtw"])
@pytest.mark.parametrize("scale", SCALES)
def test_whole_series_agree_with_brute_force(mine, scale, metric):
    series = walk(0, 30, 20)
    matrix = np.array([distances(series, each, scale, 2 if metric == "dtw" else 0) for each in series])
    np.fill_diagonal(matrix, np.inf)
    found = mine("similar", *series, scale=scale, metric=metric, top=3)
    assert found["match_s"].tolist() == matrix.argsort()[:, :3].ravel().tolist()
    assert found["distance"] == pytest.approx(np.sort(matrix)[:, :3].ravel())
    one = mine("similar", *series, scale=scale, metric=metric, top=99, like=7)
    assert one["match_s"].tolist() == matrix[7].argsort()[:-1].tolist()


@pytest.mark.parametrize(("scale", "metric"), [("zscore", "euclidean"), ("minmax", "dtw")])
def test_motifs_agree_with_brute_force(mine, scale, metric):
    windows = sliding_window_view(series := walk(3, 150), 10)
    matrix = np.array([distances(windows, each, scale, int(metric == "dtw")) for each in windows])
    matrix[np.tril_indices(len(matrix), 9)] = np.inf
    expected = []
    while matrix.min() < np.inf:
        expected.append(np.unravel_index(matrix.argmin(), matrix.shape))
        for start in expected[-1]:
            near = slice(max(start - 9, 0), start + 10)
            matrix[near] = matrix[:, near] = np.inf
    found = mine("similar", series, length=10, scale=scale, metric=metric, top=99)
    assert list(zip(found["start_time"], found["match_start_time"], strict=True)) == expected


def test_a_planted_motif_is_found_at_any_level_and_size(mine):
    series, shape = walk(0, 300_000), np.random.default_rng(1).normal(size=64)
    for start, size in ((200, 1), (900, 0.01), (131_050, 50), (299_936, 3)):
        series[start : start + 64] = series[start] + size * shape
    assert sorted(mine("similar", series, query=list(shape), top=4)["start_time"]) == [
        200,
        900,
        131_050,
        299_936,
    ]
    assert sorted(mine("similar", series, like=0, start=200, length=64, top=3)["start_time"]) == [
        900,
        131_050,
        299_936,
    ]
    pair = mine("similar", np.append(series[:1000], np.zeros(200)), length=64, top=1)
    assert (pair["start_time"][0], pair["match_start_time"][0]) == (200, 900)


def test_tiny_values_and_flat_windows(mine):
    tiny = 5e-6 + 1e-9 * walk(0, 500)
    found = mine("similar", tiny, query=list(tiny[100:120]), top=1)
    assert (found["start_time"][0], found["distance"][0]) == (100, 0)
    assert mine("similar", np.full(9, 0.1), query=[0.3] * 9)["distance"].tolist() == [0]
    assert mine("similar", np.full(9, 0.1), query=list(range(9)))["distance"] == pytest.approx([3])
    assert mine("similar", np.arange(9), query=[0.3] * 9)["distance"] == pytest.approx([3])


def test_of_many_exact_matches_the_earliest_win(mine):
    found = mine("similar", np.append([5, 1, 4], np.zeros(3000)), query=[2, 2, 2, 2], top=3)
    assert found["start_time"].tolist() == [3, 7, 11]


def test_gunpoint(mine, datasets):
    train, test = (np.loadtxt(datasets / f"timeseries/GunPoint_{part}.txt") for part in ("TRAIN", "TEST"))
    both = np.vstack([train, test])
    found = mine("similar", *both[:, 1:], top=199)
    ranked = found["match_s"].reshape(200, 199)[50:]
    assert sum(train[row[row < 50][0], 0] != label for row, label in zip(ranked, test[:, 0], strict=True)) == 13


def test_a_stretch_named_by_its_date(cli):
    days = "select date '2024-01-01' + i::int as t, (i % 10) ** 2 as v from range(30) as r (i)"
    rows = cli(
        "mine",
        "similar",
        days,
        "--time",
        "t",
        "--value",
        "v",
        "--start",
        "2024-01-11",
        "--length",
        10,
        "--format",
        "json",
    ).json()
    assert [(row["start_time"], row["end_time"]) for row in rows] == [
        ("2024-01-01", "2024-01-10"),
        ("2024-01-21", "2024-01-30"),
    ]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, DataError, "equally long"),
        ({"like": 5, "start": 0, "length": 3}, OptionError, 'no series "5"'),
        ({"like": 0, "start": 8, "length": 3}, OptionError, "do not lie between 0 and 9"),
        ({"like": 0, "start": -1, "length": 3}, OptionError, "do not lie between"),
        ({"like": 0, "start": "noon", "length": 3}, OptionError, "do not lie between"),
        ({"start": 0, "length": 3}, OptionError, "name the series"),
        ({"query": [1, 2], "length": 3}, OptionError, "leave out"),
        ({"length": 300_000}, DataError, "longest series has only"),
        ({"length": 100, "metric": "dtw"}, DataError, "past the limit"),
    ],
)
def test_bad_questions(mine, options, error, message):
    with pytest.raises(error, match=message):
        mine("similar", np.arange(10), np.arange(40_000), **options)
