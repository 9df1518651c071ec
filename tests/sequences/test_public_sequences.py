import pytest

from benchmarks.data import read_spmf


@pytest.mark.parametrize(
    ("name", "min_count", "patterns", "algorithm"),
    [
        ("SIGN", 365, 173, "prefixspan"),
        ("SIGN", 365, 173, "gsp"),
        ("SIGN", 365, 173, "spade"),
        ("SIGN", 146, 9718, "prefixspan"),
        ("BMS1", 60, 3991, "prefixspan"),
        ("BMS1", 60, 3991, "spade"),
    ],
)
def test_published_counts(wh, datasets, name, min_count, patterns, algorithm):
    events = read_spmf(datasets / "sequences" / f"{name}.txt")
    assert len(wh.mine("sequences", events, min_count=min_count, algorithm=algorithm)) == patterns
