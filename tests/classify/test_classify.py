import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from warehouse import Warehouse
from warehouse.errors import DataError, OptionError
from warehouse.mining.classify.boosting import AdaBoost, Smote

SMALL = {"balanced-forest": 10, "easy-ensemble": 1, "adaboost": 10, "smoteboost": 10}


@pytest.fixture(scope="module")
def mammography(datasets):
    return pd.read_csv(datasets / "imbalanced/mammography.csv", names=[*"abcdef", "y"], quotechar="'")


@pytest.fixture
def customers():
    """Those in Oslo with a large x lapse. The first 100 rows have no label."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=600),
            "noise": np.where(random.random(600) < 0.1, np.nan, random.random(600)),
            "city": random.choice(["Oslo", "Rome", "O'Hare", None], 600),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(99, size=600), "D"),
        }
    )
    frame["truth"] = (frame.city == "Oslo") & (frame.x > 0.5)
    frame["y"] = frame.truth.astype("boolean").mask(frame.index < 100)
    return frame


def classify(wh, source, **options):
    """The main result and all the sides, from one run."""
    options = {
        "target": "y",
        "columns": ["x", "noise", "city", "day"],
        "folds": 2,
        "estimators": 10,
        **options,
    }
    with wh.mining("classify", source, options) as (db, mined, _):
        return {side: db.relation(mined.query(side)).df() for side in (None, *mined.result.sides)}


@pytest.mark.parametrize("ensemble", SMALL)
def test_mammography_recall_beats_the_baseline_and_shuffled_labels_score_at_chance(wh, mammography, ensemble):
    options = {"columns": list("abcdef"), "ensemble": ensemble, "estimators": SMALL[ensemble]}
    ours, baseline = classify(wh, mammography, **options)["metrics"].itertuples()
    assert ours.recall > max(0.75, baseline.recall + 0.15)
    assert ours.pr_auc > 10 * ours.prevalence
    shuffled = mammography.assign(y=np.random.default_rng(0).permutation(mammography.y))
    (chance,) = classify(wh, shuffled, **options, baseline=False)["metrics"].itertuples()
    assert chance.balanced_accuracy == pytest.approx(0.5, abs=0.06)
    assert chance.pr_auc == pytest.approx(260 / 11_183, abs=0.01)


@pytest.mark.parametrize("ensemble", SMALL)
def test_a_planted_rule_is_learned_explained_and_applied(wh, customers, ensemble):
    found = classify(wh, customers, ensemble=ensemble, estimators=3 * SMALL[ensemble], baseline=False)
    assert set(found["importance"].column_name[:2]) == {"x", "city"}
    assert found["importance"].importance.sum() == pytest.approx(1)
    assert found[None].x.tolist() == customers.x.tolist()
    assert found[None].fold.isna().tolist() == customers.y.isna().tolist()
    scored = found["scored"]
    assert len(scored) == 100
    assert scored.probability.is_monotonic_decreasing
    assert metrics.balanced_accuracy_score(scored.truth, scored.prediction) > 0.85


def test_the_metrics_are_those_of_the_predictions(wh, customers):
    found = classify(wh, customers, columns=["x", "noise"], threshold=0.4)
    rows, ours = found[None][100:], found["metrics"].iloc[0]
    assert rows.prediction.tolist() == (rows.probability >= 0.4).tolist()
    assert ours.pr_auc == pytest.approx(metrics.average_precision_score(rows.truth, rows.probability))
    for name in ("recall", "precision", "f1", "balanced_accuracy"):
        assert ours[name] == pytest.approx(getattr(metrics, f"{name}_score")(rows.truth, rows.prediction))
    cells = found["confusion"].query("model != 'baseline'").set_index(["actual", "predicted"])["count"]
    assert cells.to_dict() == rows.groupby(["truth", "prediction"]).size().to_dict()


def test_the_result_depends_on_the_seed_and_not_on_row_order_or_threads(wh, customers, write):
    alone = Warehouse(write("alone/warehouse.yml", "threads: 1").parent)
    first, backwards, reseeded = (
        classify(each, rows, seed=seed, baseline=False)[None].sort_values("x").probability.tolist()
        for each, rows, seed in ((wh, customers, 0), (alone, customers[::-1], 0), (wh, customers, 1))
    )
    assert first == backwards != reseeded


def test_the_booster_is_scikit_learns_adaboost():
    random = np.random.default_rng(0)
    features = random.normal(size=(400, 3)).astype(np.float32)
    classes = (features.sum(axis=1) + random.normal(size=400) > 2).astype(np.int8)
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), n_estimators=8, random_state=0)
    peer.fit(features, classes, compute_sample_weight("balanced", classes))
    ours = AdaBoost(8, random_state=0).fit(features, classes)
    assert ours.model_.estimator_weights_ == pytest.approx(peer.estimator_weights_)
    assert ours.predict_proba(features).argmax(axis=1).tolist() == peer.predict(features).tolist()
    votes = np.array([2 * tree.predict(features) - 1 for tree in peer.estimators_])
    assert ours.predict_proba(features)[:, 1] == pytest.approx(1 / (1 + np.exp(-peer.estimator_weights_ @ votes)))


@pytest.mark.parametrize("ensemble", ["adaboost", "smoteboost", "easy-ensemble"])
@pytest.mark.parametrize(("x", "extremes"), [("1", [0.5, 0.5]), ("i < 8", [0, 1])])
def test_boosting_on_a_useless_or_a_perfect_column(wh, ensemble, x, extremes):
    rows = f"select {x} as x, i < 8 as y from range(72) as r (i)"
    probability = classify(wh, rows, columns="x", ensemble=ensemble, baseline=False)[None].probability
    assert [probability.min(), probability.max()] == pytest.approx(extremes, abs=1e-6)


def test_smote_stays_between_neighbours_and_keeps_categories():
    rare = np.array([[x, x % 2] for x in [*range(6), *range(100, 106)]], np.float32)
    drawn = Smote(rare, np.array([True, False])).draw(np.random.default_rng(0))
    assert (drawn[:, 1] == rare[:, 1]).all()
    assert (drawn[:, 0] != rare[:, 0]).all()
    assert (np.abs(drawn[:, 0] - np.repeat([2.5, 102.5], 6)) <= 2.5).all()


@pytest.mark.parametrize("x", ["i * 1e-12", "1e15 + i", "if(i < 10, null, 1)", "i < 10"])
def test_any_scale_of_number_can_be_learned(wh, x):
    rows = f"select {x} as x, i < 10 as y from range(100) as r (i)"
    assert classify(wh, rows, columns="x", ensemble="adaboost", baseline=False)["metrics"].roc_auc[0] >= 0.85


def test_text_that_never_repeats_teaches_nothing(wh):
    rows = "select md5(i::text) as id, i as x, i < 10 as y from range(100) as r (i)"
    found = classify(wh, rows, columns=["id", "x"], baseline=False)["importance"]
    assert found.to_numpy().tolist() == [["x", 1], ["id", 0]]


def test_one_label_among_several_and_clashing_names(cli):
    rows = "select i as row_id, i as probability, ['a', 'b', 'c'][i // 20 + 1] as label from range(50) r (i)"
    command = ["mine", "classify", rows, "--target", "label", "--columns", "row_id", "--ensemble", "adaboost"]
    assert 'the rarest is "c"' in cli(*command).err
    found = cli(*command, "--positive", "c", "--format", "json").json()
    assert list(found[0]) == ["row_id", "probability", "label", "prediction", "probability_2", "fold"]
    assert (found[0]["prediction"], found[-1]["prediction"]) == (False, True)


@pytest.mark.parametrize(
    ("columns", "options", "error", "message"),
    [
        ("i as x, 1 as y", {}, DataError, "two different labels"),
        ("i as x, i = 0 as y", {}, DataError, "1 row, too few for 2 folds"),
        ("i as x, i < 5 as y", {"positive": "maybe"}, OptionError, "no row has the label"),
        ("i as x, i < 5 as y", {"columns": ["x", "y"]}, OptionError, "is the target"),
        ("[i] as x, i < 5 as y", {}, OptionError, "not numbers, times or categories"),
        ("'inf'::double as x, i < 5 as y", {}, DataError, "infinite"),
    ],
)
def test_bad_input(wh, columns, options, error, message):
    with pytest.raises(error, match=message):
        classify(wh, f"select {columns} from range(20) as r (i)", **{"columns": "x", **options})


def test_a_race_on_the_warning_filters_is_hidden_but_other_warnings_are_not(wh, customers, monkeypatch):
    fit = AdaBoost.fit

    def racing_fit(*arguments):
        warnings.resetwarnings()
        warnings.warn("`sklearn.utils.parallel.delayed` should be used with", stacklevel=1)
        warnings.warn("a real warning", stacklevel=1)
        return fit(*arguments)

    monkeypatch.setattr(AdaBoost, "fit", racing_fit)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        classify(wh, customers, ensemble="adaboost", baseline=False)
        assert warnings.filters
    assert {str(each.message) for each in caught} == {"a real warning"}
