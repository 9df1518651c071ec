import datetime as dt

import numpy as np
import pyarrow as pa
import pytest

from warehouse.errors import OptionError


def four_groups(random):
    a, b = np.triu_indices(200, 1)
    kept = random.random(len(a)) < np.where(a % 4 == b % 4, 0.3, 0.005)
    return list(zip(a[kept].tolist(), b[kept].tolist(), strict=True))


def table(rows, *more):
    return pa.table(list(zip(*rows, strict=True)), ["source", "target", *more])


def findings(relation):
    return set(relation.select("node, kind").fetchall())


def monthly_calls(random):
    """Volume triples in June and the last month is cut short, for everybody alike."""
    volumes = [900, 900, 900, 900, 900, 2700, 900, 900, 900, 200]
    return [
        (*random.choice(60, 2, replace=False).tolist(), dt.date(2025, month, 1 + call % 28))
        for month, volume in enumerate(volumes, 1)
        for call in range(volume)
    ]


@pytest.mark.parametrize("seed", range(2))
def test_a_planted_hub_and_broker_are_found_and_nothing_else(wh, seed):
    edges = four_groups(np.random.default_rng(seed))
    assert findings(wh.mine("graph-anomalies", table(edges))) == set()

    edges += [(1000, node) for node in range(0, 200, 4)] + [(1001, node) for node in range(16)]
    found = wh.mine("graph-anomalies", table(edges))
    assert findings(found) == {(1000, "degree"), (1001, "ties")}
    reasons = dict(found.select("node, reason").fetchall())
    assert reasons[1000].startswith("has 50 neighbours, where the typical node has 1")
    assert reasons[1001].startswith("75% of its ties go to 3 other communities")


def test_scores_do_not_depend_on_the_unit_of_weight(wh):
    edges = four_groups(np.random.default_rng(0)) + [(1001, node) for node in range(16)]
    scores = [
        wh.mine("graph-anomalies", table([(*edge, unit) for edge in edges], "w"), weight="w", kind="ties")
        .select("node, score")
        .fetchall()
        for unit in (1e-6, 1e9)
    ]
    assert scores[0] == scores[1] != []


def test_a_burst_and_a_silence_are_found_but_not_what_moves_everybody(wh):
    calls = monthly_calls(np.random.default_rng(0))
    assert findings(wh.mine("graph-anomalies", table(calls, "at"), time="at", kind="change")) == set()

    calls = [call for call in calls if not (9 in call[:2] and call[2].month >= 8)]
    calls += [(7, 10 + call % 50, dt.date(2025, 5, 3)) for call in range(100)]
    found = wh.mine("graph-anomalies", table(calls, "at"), time="at", kind="change")
    burst, silence = found.order("node").select("node, period, reason").fetchall()
    assert burst[:2] == (7, dt.date(2025, 5, 1))
    assert "rose" in burst[2]
    assert silence[:2] == (9, dt.date(2025, 8, 1))
    assert silence[2].startswith("its edges fell to 0 in the month from 2025-08-01")


def test_co_purchases_over_numbered_periods(wh):
    random = np.random.default_rng(0)
    lines = [
        {"basket": basket, "week": basket // 200, "item": item}
        for basket in range(1200)
        for item in [*random.choice(20, 3, replace=False).tolist(), *([99] if basket >= 1000 else [])]
    ]
    found = wh.mine("graph-anomalies", pa.Table.from_pylist(lines), basket="basket", item="item", time="week")
    assert found.select("node, kind, period, observed, expected").fetchall() == [(99, "change", 5, 600, 0)]


def test_a_regular_graph_has_no_anomaly_and_a_star_has_one(cli):
    ring = "select i as source, (i + 1) % 30 as target from range(30) t(i)"
    outcome = cli("mine", "graph-anomalies", ring, "--format", "json")
    assert outcome.json() == []
    assert "Lower min_score" in outcome.err
    star = "select 0 as source, i as target from range(1, 30) t(i)"
    assert [row["node"] for row in cli("mine", "graph-anomalies", star, "--format", "json").json()] == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kind": "change"}, "needs the column"), ({"time": "t"}, "not dates or numbers")],
)
def test_bad_options(wh, options, message):
    with pytest.raises(OptionError, match=message):
        wh.mine("graph-anomalies", "select 1 as source, 2 as target, 'x' as t", **options)
