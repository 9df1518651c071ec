"""Five-fold predictions on every core. Threads beat processes here."""


def cross_validated(ensemble, estimators, db):
    import joblib
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.utils.class_weight import compute_sample_weight

    rows = db.table("lab.input").df()
    weights = {"sample_weight": compute_sample_weight("balanced", rows.y)} if ensemble == "adaboost" else {}
    with joblib.parallel_config("threading"):
        probabilities = cross_val_predict(
            _model(ensemble, {"n_estimators": estimators} if estimators else {}),
            rows[list("abcdef")].to_numpy(),
            rows.y,
            cv=StratifiedKFold(5, shuffle=True, random_state=0),
            method="predict_proba",
            n_jobs=-1,
            params=weights,
        )
    return rows.assign(probability=probabilities[:, 1])


def _model(ensemble, size):
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    booster = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), random_state=0)
    if ensemble == "adaboost":
        return booster
    from imblearn.ensemble import BalancedRandomForestClassifier, EasyEnsembleClassifier

    if ensemble == "easy-ensemble":
        return EasyEnsembleClassifier(estimator=booster, random_state=0, **size)
    return BalancedRandomForestClassifier(random_state=0, **size)
