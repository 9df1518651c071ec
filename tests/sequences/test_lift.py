"""A sequence rule's lift, against what chance gives under the same gaps."""

import numpy as np
import pyarrow as pa
import pytest

GAPS = [{}, {"max_gap": "1 step"}, {"max_gap": 3}, {"min_gap": 4}, {"min_gap": 2, "max_gap": 5, "window": 6}]


@pytest.fixture
def lifts(wh):
    """Mines items given as (sequences, events) flags. `exists` says which events there are."""

    def lifts(items, exists=True, **options):
        flags = {
            name: each & exists for name, each in {**items, None: np.ones_like(next(iter(items.values())))}.items()
        }
        places = np.concatenate([np.argwhere(each) for each in flags.values()])
        names = pa.array([name for name, each in flags.items() for _ in range(each.sum())])
        rows = pa.table({"sequence": places[:, 0], "position": places[:, 1], "item": names})
        rules = wh.mine("sequences", rows, result="rules", **options)
        return {(a, c): lift for a, c, lift in rules.select("antecedent_text, consequent_text, lift").fetchall()}

    return lifts


@pytest.mark.parametrize("seed", range(3))
def test_ink_follows_a_printer_but_not_bread(lifts, seed):
    random = np.random.default_rng(seed)
    printer = (np.arange(30) == random.integers(30, size=(2000, 1))) & (random.random((2000, 1)) < 0.3)
    ink = random.random((2000, 30)) < np.where(np.pad(printer, ((0, 0), (1, 0)))[:, :30], 0.5, 0.05)
    items = {"bread": np.ones((2000, 30), bool), "printer": printer, "ink": ink}
    found = lifts(items, max_gap="1 step", max_size=2)
    assert found["printer", "ink"] == pytest.approx(9, abs=1)
    assert found["bread", "ink"] == pytest.approx(1, abs=0.05)
    assert lifts(items, max_gap="1 step", max_size=2, min_lift=2).keys() == {("printer", "ink")}


@pytest.mark.parametrize("gaps", GAPS, ids=str)
def test_items_placed_at_random_have_a_lift_near_one(lifts, gaps):
    random = np.random.default_rng(len(str(gaps)))
    items = {name: random.random((3000, 24)) < rate for name, rate in {"a": 0.05, "b": 0.15, "c": 0.5}.items()}
    found = lifts(items, np.arange(24) < random.integers(2, 25, (3000, 1)), max_size=3, min_count=300, **gaps)
    assert any("→" in a for a, _ in found) and any("," in c for _, c in found)
    assert list(found.values()) == pytest.approx([1] * len(found), abs=0.15)
    assert np.mean(list(found.values())) == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("gaps", GAPS[:3], ids=str)
def test_an_item_that_few_buy_but_often_is_not_avoided_by_the_others(lifts, gaps):
    random = np.random.default_rng(0)
    items = {"a": random.random((4000, 20)) < 0.1, "b": random.random((4000, 20)) < random.beta(0.3, 2.7, (4000, 1))}
    assert lifts(items, max_size=2, **gaps)["a", "b"] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_a_gap_longer_than_any_sequence_changes_no_lift(lifts, seed):
    random = np.random.default_rng(seed)
    items = {name: random.random((60, 8)) < 0.4 for name in "abc"}
    found = lifts(items, max_size=5, min_count=8)
    assert any("," in antecedent.partition("→")[2] for antecedent, _ in found)
    assert found == pytest.approx(lifts(items, max_size=5, min_count=8, max_gap=100))


def test_a_case_worked_on_paper(wh):
    """Half the events hold b. One event is open after a in the first sequence, and none in the second."""
    rows = pa.table({"sequence": [1, 1, 1, 2, 2, 2], "position": [1, 2, 3] * 2, "item": list("abbbca")})
    rules = wh.mine("sequences", rows, min_count=1, max_size=2, max_gap=1, result="rules")
    rule = rules.filter("antecedent_text = 'a'").select("confidence, expected_confidence, lift")
    assert rule.fetchall() == [(0.5, 0.25, 2)]
