"""A declared model: `score`, and keeping an approved fit."""

import re

import pytest

ROWS = """
select i, i % 17 + {shift} as x, ['a', 'it''s', null][i % 3 + 1] as "the kind", nullif(i % 5, 0) as gappy,
    if(i % 17 + i % 3 + i % 2 > 14, 'yes', 'no') as y
from range({count}) as r (i)
"""


@pytest.fixture
def run(wh, write):
    write("marts/m/new.sql", """select 16 as x, 'a' as "the kind", null as gappy union all select 2, 'other', 1""")

    def run(settings, count=200, shift=0, **flags):
        write("marts/m/examples.sql", ROWS.format(count=count, shift=shift))
        shared = "method: classify, from: examples, target: y, columns: [x, the kind, gappy], folds: 2, score: new"
        write("marts/m/mart.yml", f"models:\n  risk: {{{shared}, {settings}}}")
        wh.run(**flags)
        sides = ("metrics", "importance", "scored")
        return {side: wh.sql(f"from m.risk_{side}").fetchall() for side in sides} | {
            "rows": wh.sql("select prediction, probability, fold from m.risk order by i").fetchall()
        }

    return run


@pytest.mark.parametrize(
    "settings",
    ["estimators: 3", "ensemble: logistic, baseline: false", "ensemble: extra-trees, estimators: 3, calibrate: false"],
)
def test_an_approved_model_is_kept_and_predicts_as_it_did(run, settings, monkeypatch):
    approved = run(settings)
    assert [row[3] for row in approved["scored"]] == ["yes", "no"]
    monkeypatch.setattr("warehouse.mining.classify.ensembles.Learner.fit", None)
    assert run(f"{settings}, refit: false") == approved
    grown = run(f"{settings}, refit: false", count=300)
    assert sorted(each for each in grown["rows"] if each[2]) == sorted(approved["rows"])
    assert sum(fold is None and probability is not None for _, probability, fold in grown["rows"]) == 100
    assert grown | {"rows": None} == approved | {"rows": None}


def test_what_refits_a_kept_model_and_what_does_not(run, wh, write):
    kept = "ensemble: logistic, baseline: false, refit: false"
    first = run(kept)
    assert run(kept, shift=5)["scored"] == first["scored"]
    lenient = run(f"{kept}, threshold: 0")
    assert [row[3:5] for row in lenient["scored"]] == [("yes", row[4]) for row in first["scored"]]
    assert lenient["metrics"][0][3] == 1  # recall

    write("marts/m/new.sql", """select 2 as x, 'other' as "the kind", 1 as gappy""")
    assert run(kept, shift=5)["scored"] == first["scored"][1:]
    refreshed = run(kept, shift=5, full_refresh=True)["scored"]
    assert refreshed != first["scored"][1:]
    assert run(f"{kept}, seed: 1", shift=5)["scored"] != refreshed


def test_another_input_is_fitted_though_the_threshold_changes_too(run, wh, write):
    before = run("ensemble: logistic, baseline: false, refit: false")["scored"]
    declared = (wh.directory / "marts/m/mart.yml").read_text().replace("refit: false", "refit: false, threshold: 0.4")
    write("marts/m/other.sql", ROWS.format(count=200, shift=5))
    write("marts/m/mart.yml", re.sub(r"from: (m\.)?examples", "from: other", declared))
    wh.run()
    assert [row[4] for row in wh.sql("from m.risk_scored").fetchall()] != [row[4] for row in before]


def test_a_kept_model_needs_no_labels_and_reports_on_new_ones(run, wh, write, cli):
    first = run("ensemble: logistic, baseline: false, refit: false")
    write("marts/m/examples.sql", ROWS.format(count=300, shift=0))
    outcome = cli("run")
    assert "On the 100 labelled rows that are new or changed since" in outcome.out + outcome.err
    write("marts/m/examples.sql", f"select * replace (null::varchar as y) from ({ROWS.format(count=9, shift=0)})")
    wh.run()
    assert wh.sql("select count(probability), count(fold) from m.risk").fetchall() == [(9, 0)]
    assert wh.sql("from m.risk_scored").fetchall() == first["scored"]


def test_the_stored_model_is_plain_data(run, wh):
    run("ensemble: adaboost, estimators: 2, baseline: false")
    types = wh.sql("select distinct data_type from information_schema.columns where table_name like '% of m.risk'")
    assert not {"BLOB"} & {row[0] for row in types.fetchall()}
    trees = wh.sql('select count(distinct (member, tree)) from meta."tree nodes of m.risk"')
    assert trees.fetchall() == [(3 * 2,)]
    stored = wh.sql('select column_name, categories, center, flags_missing from meta."encodings of m.risk"').fetchall()
    assert stored == [("x", None, 8, False), ("the kind", ["a", "it's", None], 0, False), ("gappy", None, 2, True)]
