"""Claims that hold on average, tested over many seeds. Most skip SQL, which would take longer than the fitting."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from warehouse.engine.progress import Progress
from warehouse.mining.classify.dataset import Dataset
from warehouse.mining.classify.encoding import Encoding
from warehouse.mining.classify.ensembles import Learner
from warehouse.mining.classify.folds import inner_splits, outer_splits, sample
from warehouse.mining.classify.importance import importance
from warehouse.mining.classify.metrics import measure
from warehouse.mining.classify.options import Classify
from warehouse.mining.classify.training import Trainer
from warehouse.mining.classify.validation import cross_validate
from warehouse.mining.classify.verdict import shortcomings


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """As in the product's own workers. On a busy machine, OpenMP's threads spend minutes waiting for each other."""
    with threadpool_limits(1):
        yield


def as_dataset(features, classes, fold_keys=None):
    rows = np.arange(len(classes))
    return Dataset(rows, features.astype(np.float32), classes.astype(np.int8), rows if fold_keys is None else fold_keys)


def planted(seed, count, effects):
    """Columns that each add their effect to log odds of -3. Gives the true probabilities too."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(count, len(effects)))
    truth = expit(features @ effects - 3)
    return as_dataset(features, random.random(count) < truth), truth


def settings(**options):
    return Classify(**{"target": "y", "columns": ["x"], "folds": 2, "baseline": False, **options})


def trainer(dataset, options):
    return Trainer(dataset, Learner(options, np.ones(dataset.features.shape[1], bool)))


def test_on_pure_noise_the_metrics_are_at_chance_and_the_notes_say_so():
    """Choosing the best of eight on the rows that score it would give a mean ROC-AUC near 0.6."""
    found = []
    for seed in range(12):
        dataset, options = planted(seed, 400, [0, 0, 0])[0], settings(estimators=1, seed=seed)
        validation = cross_validate(trainer(dataset, options), 1, Progress())
        found += measure(validation.model, validation.held_out, options)
    assert np.mean([each["roc_auc"] for each in found]) == pytest.approx(0.5, abs=0.04)
    assert sum("chance" in " ".join(shortcomings([each])) for each in found) >= 11


def test_a_model_knows_nothing_of_the_rows_that_it_is_not_given():
    dataset, _ = planted(0, 600, [2, 0])
    is_given = np.arange(600) < 400
    altered = as_dataset(dataset.features + ~is_given[:, None], dataset.classes ^ ~is_given)
    one, other = (trainer(each, settings(estimators=3)).train(np.arange(400))[0] for each in (dataset, altered))
    assert (one.ensemble, one.calibration, one.threshold) == (other.ensemble, other.calibration, other.threshold)
    assert one.probability(dataset.features).tolist() == other.probability(dataset.features).tolist()


@pytest.mark.parametrize("ensemble", ["logistic", "gradient-boosting", "balanced-forest", "adaboost"])
def test_probabilities_are_calibrated_overall_and_where_they_are_high(ensemble):
    overall, high = [], []
    for seed in range(8):
        dataset, truth = planted(seed, 6_000, [1.5, 0.5])
        options = settings(ensemble=ensemble, estimators=None if ensemble == "logistic" else 12, seed=seed)
        model, _ = trainer(dataset, options).train(np.arange(2_000))
        probability, truth = model.probability(dataset.features[2_000:]), truth[2_000:]
        is_high = probability >= model.threshold
        overall.append(probability.sum() / truth.sum())
        high.append(probability[is_high].sum() / truth[is_high].sum())
    assert np.mean(overall) == pytest.approx(1, abs=0.07)
    assert np.mean(high) == pytest.approx(1, abs=0.2)


def test_noise_gets_no_importance():
    """A forest's decrease in impurity gives these columns of noise half of it."""
    shares, encodings = [], [Encoding(name, "DOUBLE") for name in "abcd"]
    for seed in range(20):
        dataset, _ = planted(seed, 800, [2.5, 0, 0, 0])
        options = settings(ensemble="random-forest", estimators=6, seed=seed)
        folds = cross_validate(trainer(dataset, options), 1, Progress()).folds
        shares.append(importance(dataset, encodings, folds, options, 1)["importance"][0].as_py())
    assert np.mean(shares) > 0.99
    assert shares.count(1) >= 18


def test_a_sample_keeps_the_rare_rows_and_weighs_as_much_as_the_whole():
    dataset = as_dataset(np.zeros((1_000, 1)), np.arange(1_000) < 30)
    rows, weights = sample(dataset, np.arange(1_000), 100, 0)
    assert (len(rows), dataset.classes[rows].sum()) == (100, 30)
    assert np.bincount(dataset.classes[rows], weights) == pytest.approx([970, 30])


@pytest.mark.parametrize("by", [None, "fold_group", "fold_time"])
def test_folds_keep_groups_apart_and_the_future_out(by):
    for seed in range(50):
        random = np.random.default_rng(seed)
        keys = random.integers(random.integers(8, 60), size=300)
        dataset = as_dataset(np.zeros((300, 1)), random.random(300) < random.choice([0.15, 0.85]), keys)
        options = settings(folds=4, seed=seed, **({by: "key"} if by else {}))
        outer = outer_splits(dataset, np.arange(300), options)
        inner = inner_splits(dataset, outer[0].train, 3, options)
        untested = outer[0].train if by == "fold_time" else []
        assert sorted([*untested, *np.concatenate([each.test for each in outer])]) == list(range(300))
        assert sorted(np.concatenate([each.test for each in inner])) == sorted(outer[0].train)
        assert not any(set(each.train) & set(each.test) for each in outer + inner)
        if by == "fold_group":
            assert not any(set(keys[each.train]) & set(keys[each.test]) for each in outer + inner)
        elif by == "fold_time":
            assert all(keys[each.train].max() < keys[each.test].min() for each in outer)
        else:
            assert np.ptp([dataset.classes[each.test].sum() for each in outer]) <= 1


@pytest.mark.parametrize("option", ["fold_group", "fold_time"])
def test_a_label_that_only_a_rows_twins_give_away_is_not_learned(classify, option):
    """Five rows share each key, feature and label, and feature and label are independent."""
    by_row, by_key = [], []
    for seed in range(6):
        random = np.random.default_rng(seed)
        keys = pd.DataFrame({"key": range(150), "x": random.normal(size=150), "y": random.random(150) < 0.3})
        options = {"columns": "x", "ensemble": "balanced-forest", "calibrate": False, "estimators": 4, "seed": seed}
        for found, folds in ((by_row, {}), (by_key, {option: "key"})):
            rows = classify(pd.concat([keys] * 5), **options, **folds).rows.dropna(subset="fold")
            found.append(roc_auc_score(rows.y, rows.probability))
    assert np.mean(by_row) > 0.85
    assert np.mean(by_key) == pytest.approx(0.5, abs=0.06)


def test_the_first_period_has_no_prediction_and_rows_without_a_group_are_spread(classify):
    rows = """
        select i % 10 as x, date '2024-01-01' + (i // 50)::int as day, if(i < 100, i // 4, null) as who, i % 10 = 0 as y
        from range(200) as r (i)
    """
    by_time = classify(rows, "metrics", columns="x", ensemble="logistic", fold_time="day", folds=5)
    assert by_time.rows.fold.fillna(0).tolist() == np.repeat([0, 1, 2, 3], 50).tolist()
    assert by_time.rows[["prediction", "probability"]].isna().sum().tolist() == [50, 50]
    assert by_time.metrics.true_positives[0] + by_time.metrics.false_negatives[0] == 15
    assert "3 folds by day" in by_time.notes
    by_group = classify(rows, columns="x", ensemble="logistic", fold_group="who").rows
    assert by_group.groupby("who", dropna=False).fold.nunique().tolist() == [1] * 25 + [2]
