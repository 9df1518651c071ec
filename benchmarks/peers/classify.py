"""Five-fold predictions, and one more fit to all the rows, on every core. Threads beat processes here."""

COLUMNS = list("abcdef")
INNER_FOLDS = 3
ROWS_PER_FOLD = 2_000  # that importance is measured on


def cross_validated(ensemble, estimators, db, *, calibrate=False, importance=False):
    import joblib
    import numpy as np
    from sklearn.base import clone
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.inspection import permutation_importance
    from sklearn.model_selection import StratifiedKFold
    from sklearn.utils.class_weight import compute_sample_weight

    rows = db.table("lab.input").df()
    features, classes, probability = rows[COLUMNS].to_numpy(), rows.y.to_numpy(), np.empty(len(rows))
    model = _model(ensemble, estimators // INNER_FOLDS if calibrate else estimators)
    if calibrate:
        model = CalibratedClassifierCV(model, cv=StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=0))

    def fit_and_predict(train, test=None):
        weights = {"sample_weight": compute_sample_weight("balanced", classes[train])} if ensemble == "adaboost" else {}
        fitted = clone(model).fit(features[train], classes[train], **weights)
        if test is None:
            return
        probability[test] = fitted.predict_proba(features[test])[:, 1]
        if importance:
            sampled = np.random.default_rng(0).permutation(test)[:ROWS_PER_FOLD]
            permutation_importance(fitted, features[sampled], classes[sampled], scoring="neg_log_loss", n_repeats=1)

    splits = [(slice(None),), *StratifiedKFold(5, shuffle=True, random_state=0).split(features, classes)]
    joblib.Parallel(n_jobs=-1, backend="threading")(joblib.delayed(fit_and_predict)(*each) for each in splits)
    return rows.assign(probability=probability)


def _model(ensemble, estimators):
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    booster = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), random_state=0)
    if ensemble == "adaboost":
        return booster.set_params(n_estimators=estimators)
    from imblearn.ensemble import BalancedRandomForestClassifier, EasyEnsembleClassifier

    if ensemble == "easy-ensemble":
        return EasyEnsembleClassifier(estimators, estimator=booster, random_state=0)
    return BalancedRandomForestClassifier(estimators, random_state=0)
