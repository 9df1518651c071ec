"""What a user gets: results, notes and errors."""

import warnings

import pandas as pd
import pytest
from sklearn import metrics

from warehouse import Warehouse
from warehouse.errors import DataError, OptionError
from warehouse.mining.classify import training
from warehouse.mining.classify.ensembles import Learner
from warehouse.mining.classify.options import CANDIDATES

STAIRS = "select i as x, i < 10 as y from range(100) as r (i)"


@pytest.fixture(scope="module")
def mammography(datasets):
    return pd.read_csv(datasets / "imbalanced/mammography.csv", names=[*"abcdef", "y"], quotechar="'")


def test_mammography_by_default(wh, mammography):
    rows = wh.mine("classify", mammography, target="y", columns=list("abcdef"), baseline=False).df()
    assert metrics.average_precision_score(rows.y, rows.probability) >= 0.73
    assert rows.probability.sum() == pytest.approx(260, rel=0.15)
    assert metrics.f1_score(rows.y, rows.prediction) > 0.65


@pytest.mark.parametrize("ensemble", ["balanced-forest", "adaboost", "smoteboost"])
def test_without_calibration_balancing_trades_precision_for_recall(classify, mammography, ensemble):
    found = classify(mammography, "metrics", columns=list("abcdef"), ensemble=ensemble, calibrate=False, baseline=True)
    ours, baseline = found.metrics.itertuples()
    assert ours.threshold == 0.5
    assert ours.recall > max(0.75, baseline.recall + 0.15)
    assert ours.expected_positives > 3 * 260


@pytest.mark.parametrize("ensemble", ["auto", *CANDIDATES])
def test_a_planted_rule_is_learned_explained_and_applied(classify, customers, ensemble):
    size = {"logistic": None, "easy-ensemble": 1}.get(ensemble, 15)
    found = classify(customers, "importance", "scored", ensemble=ensemble, estimators=size)
    assert set(found.importance.query("importance > 0").column_name) == {"x", "city"}
    assert found.importance.importance.sum() == pytest.approx(1)
    assert found.rows.x.tolist() == customers.x.tolist()
    assert found.rows.fold.isna().tolist() == customers.y.isna().tolist()
    assert len(found.scored) == 100
    assert found.scored.probability.is_monotonic_decreasing
    assert metrics.balanced_accuracy_score(found.scored.truth, found.scored.prediction) > 0.85


@pytest.mark.parametrize("threshold", [None, 0.2])
def test_the_metrics_are_those_of_the_predictions(classify, customers, threshold):
    options = {"columns": ["x", "noise"], "ensemble": "logistic", "threshold": threshold}
    found = classify(customers, "metrics", "confusion", "scored", **options)
    rows, ours = found.rows[100:], found.metrics.iloc[0]
    governed = found.rows if threshold else found.scored  # each fold's model has a default threshold of its own
    assert governed.prediction.tolist() == (governed.probability >= (threshold or ours.threshold)).tolist()
    assert ours.pr_auc == pytest.approx(metrics.average_precision_score(rows.truth, rows.probability))
    assert ours.expected_positives == pytest.approx(rows.probability.sum())
    for name in ("recall", "precision", "f1", "balanced_accuracy"):
        assert ours[name] == pytest.approx(getattr(metrics, f"{name}_score")(rows.truth, rows.prediction))
    cells = found.confusion.set_index(["actual", "predicted"])["count"]
    assert cells.to_dict() == rows.groupby(["truth", "prediction"]).size().to_dict()


def test_auto_halves_the_candidates_on_a_sample_and_fits_the_winner_to_all(classify, monkeypatch):
    sizes, fit = [], Learner.fit
    monkeypatch.setattr(Learner, "fit", lambda *given: sizes.append(len(given[3])) or fit(*given))
    monkeypatch.setattr(training, "MANY_ROWS", 300)
    rows = "select i % 97 as x, i % 97 between 40 and 49 as y from range(1800) as r (i)"
    found = classify(rows, "candidates", "metrics", columns="x")
    assert found.candidates.groupby("round").size().tolist() == [5, 3, 2]  # on many rows, without AdaBoost
    assert found.metrics.ensemble[0] == found.candidates.ensemble[8] != "logistic"  # no line finds the middle
    assert f"Chose {found.metrics.ensemble[0]}." in found.notes
    assert pd.Series(sizes).value_counts().to_dict() == {200: 3 * 10, 600: 2 * 3, 1200: 3}


def test_a_model_that_loses_to_its_baseline_says_so(classify, wh, tmp_path):
    rows = "select i as x, i between 40 and 59 as y from range(100) as r (i)"
    assert "loses to its baseline" not in classify(rows, columns="x", ensemble="adaboost", baseline=True).notes
    assert "loses to its baseline" in classify(rows, columns="x", ensemble="logistic", baseline=True).notes
    wh.mine("classify", rows, target="y", columns="x", ensemble="logistic", folds=2, plot=tmp_path / "plot.html")
    assert "loses to its baseline" in (tmp_path / "plot.html").read_text()


def test_the_result_depends_on_the_seed_and_not_on_row_order_threads_or_unlabelled_rows(classify, wh, customers, write):
    alone = Warehouse(write("alone/warehouse.yml", "threads: 1").parent)
    first, backwards, reseeded = (
        classify(rows, warehouse=each, seed=seed).rows.dropna(subset="y").sort_values("x").probability.tolist()
        for each, rows, seed in ((wh, customers, 0), (alone, customers[:99:-1], 0), (wh, customers, 1))
    )
    assert first == backwards != reseeded


@pytest.mark.parametrize("ensemble", ["auto", "smoteboost"])
def test_a_useless_or_a_perfect_column(classify, ensemble):
    rows = "select 1 as useless, i < 12 as perfect, i < 12 as y from range(120) as r (i)"
    useless = classify(rows, columns="useless", ensemble=ensemble)
    assert useless.rows.probability.to_numpy() == pytest.approx(0.1, abs=0.01)
    assert "not clearly better than chance" in useless.notes
    perfect = classify(rows, columns="perfect", ensemble=ensemble)
    assert perfect.rows.prediction.tolist() == perfect.rows.y.tolist()
    assert "chance" not in perfect.notes


@pytest.mark.parametrize("x", ["x * 1e-12", "1e15 + x", "(x - 50) * 3e306", "if(x < 10, null, 1)", "x < 10"])
@pytest.mark.parametrize("ensemble", ["adaboost", "logistic"])
def test_any_scale_of_number_can_be_learned(classify, x, ensemble):
    found = classify(f"select {x} as x, y from ({STAIRS})", "metrics", columns="x", ensemble=ensemble)
    assert found.metrics.roc_auc[0] >= 0.85


def test_text_that_never_repeats_teaches_nothing(classify):
    found = classify(
        f"select md5(x::text) as id, * from ({STAIRS})", "importance", columns=["id", "x"], ensemble="logistic"
    )
    assert found.importance[["column_name", "importance"]].to_numpy().tolist() == [["x", 1], ["id", 0]]


def test_one_label_among_several_and_clashing_names(cli):
    rows = "select i as row_id, i as probability, ['a', 'b', 'c'][i // 20 + 1] as label from range(50) r (i)"
    command = ["mine", "classify", rows, "--target", "label", "--columns", "row_id", "--ensemble", "logistic"]
    assert 'the rarest is "c"' in cli(*command).err
    found = cli(*command, "--no-baseline", "--positive", "c", "--format", "json").json()
    assert list(found[0]) == ["row_id", "probability", "label", "prediction", "probability_2", "fold"]
    assert (found[0]["prediction"], found[-1]["prediction"]) == (False, True)


def test_another_table_is_scored_as_unlabelled_rows_are(classify, customers):
    expected = classify(customers, "scored", ensemble="extra-trees").scored
    new = customers[:100][["day", "city", "noise", "x"]].rename(columns={"city": "CITY"}).assign(probability="mine")
    scored = classify(customers[100:], "scored", ensemble="extra-trees", score=new).scored
    assert list(scored) == ["day", "CITY", "noise", "x", "probability", "prediction", "probability_2", "fold"]
    assert scored.probability_2.tolist() == expected.probability.tolist()
    assert scored.x.tolist() == expected.x.tolist()


def test_a_file_to_score_may_be_typed_otherwise_and_hold_new_values(cli, write):
    rows = "select x, ['1', '2', 'b'][x % 3 + 1] as code, x % 3 = 0 as y from range(90) as r (x)"
    new = write("new.csv", "x,code\n,2\n5.5,1\n900.5,7\n")
    options = ["--target=y", "--columns=x,code", "--ensemble=adaboost", "--no-baseline", "--estimators=3"]
    scored = cli("mine", "classify", rows, *options, "--score", new, "--result=scored", "--format=json").json()
    assert [(row["x"], row["prediction"]) for row in scored] == [(5.5, True), (None, False), (900.5, False)]


def test_nothing_to_score(classify):
    assert classify(STAIRS, "scored", columns="x", ensemble="logistic", score="select 1 as x limit 0").scored.empty


@pytest.mark.parametrize(
    ("columns", "options", "error", "message"),
    [
        ("1 as y", {}, DataError, "two different labels"),
        ("x = 0 as y", {}, DataError, "1 row, too few for 2 folds"),
        ("x < 2 as y", {}, DataError, "name an ensemble and set calibrate to false"),
        ("x < 5 as y", {"positive": "maybe"}, OptionError, "no row has the label"),
        ("x < 5 as y", {"columns": ["x", "y"]}, OptionError, "is the target"),
        ("[x] as z, x < 5 as y", {"columns": "z"}, OptionError, "not numbers, times or categories"),
        ("'inf'::double as z, x < 5 as y", {"columns": "z"}, DataError, "infinite"),
        ("x < 5 as y", {"ensemble": "logistic", "estimators": 5}, OptionError, "has none"),
        ("x < 5 as y", {"fold_group": "x", "fold_time": "x"}, OptionError, "not both"),
        ("x < 5 as y", {"fold_group": "y"}, DataError, "occurs in 1 group, too few for 2 folds"),
        ("x < 5 as y, 'May' as t", {"fold_time": "t"}, OptionError, "Cast it to a date"),
        ("x < 5 as y, nullif(x, 3) as t", {"fold_time": "t"}, DataError, "NULL in 1 labelled row"),
        ("x < 5 as y, 1 as t", {"fold_time": "t"}, DataError, "both classes must occur"),
        ("x < 5 as y", {"fold_time": "x"}, DataError, "both classes must occur"),
        ("x < 5 as y", {"score": "select 1 as z"}, OptionError, 'score: it has no column "x"'),
        ("x < 5 as y", {"score": "select 'a' as x", "ensemble": "logistic"}, DataError, "score: .*'a'"),
    ],
)
def test_bad_input(classify, columns, options, error, message):
    with pytest.raises(error, match=message):
        classify(f"select x, {columns} from range(20) as r (x)", "scored", **{"columns": "x", **options})


def test_the_advice_for_too_few_rows_works(classify):
    rows = "select x, x < 2 as y from range(20) as r (x)"
    assert classify(rows, columns="x", ensemble="smoteboost", calibrate=False).rows.probability.notna().all()


def test_a_race_on_the_warning_filters_is_hidden_but_other_warnings_are_not(classify, customers, monkeypatch):
    fit = Learner.fit

    def racing_fit(*arguments):
        warnings.resetwarnings()
        warnings.warn("`sklearn.utils.parallel.delayed` should be used with", stacklevel=1)
        warnings.warn("a real warning", stacklevel=1)
        return fit(*arguments)

    monkeypatch.setattr(Learner, "fit", racing_fit)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        classify(customers, ensemble="adaboost")
        assert warnings.filters
    assert {str(each.message) for each in caught} == {"a real warning"}
