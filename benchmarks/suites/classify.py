"""Five-fold predictions for mammography, from a table to a table, against the libraries on every core."""

from functools import partial

import duckdb
import pyarrow as pa

from benchmarks.data import WORK, datasets
from benchmarks.runner import Case
from warehouse import Warehouse

FOLDER = WORK / "classify"
COLUMNS = list("abcdef")
RECALL = "avg((probability >= 0.5)::int) filter (y)"


def prepare():
    FOLDER.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(FOLDER / "warehouse.duckdb") as db:
        db.execute(
            "create or replace table scans as select * replace (y::int = 1 as y) "
            "from read_csv(?, header = false, quote = '''', names = ?)",
            [str(datasets() / "imbalanced/mammography.csv"), [*COLUMNS, "y"]],
        )


def ours(ensemble, clock):
    warehouse = Warehouse(FOLDER)
    warehouse.session()
    with clock:
        rows = warehouse.mine("classify", "scans", target="y", columns=COLUMNS, ensemble=ensemble, baseline=False)
    return rows.aggregate(RECALL).fetchall()[0][0]


def library(ensemble, backend, clock):
    import joblib
    from imblearn.ensemble import BalancedRandomForestClassifier, EasyEnsembleClassifier
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier
    from sklearn.utils.class_weight import compute_sample_weight

    booster = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), random_state=0)
    model = {
        "balanced-forest": BalancedRandomForestClassifier(random_state=0),
        "easy-ensemble": EasyEnsembleClassifier(estimator=booster, random_state=0),
        "adaboost": booster,
    }[ensemble]
    with duckdb.connect(FOLDER / "warehouse.duckdb", read_only=True) as db, joblib.parallel_config(backend):
        with clock:
            rows = db.table("scans").df()
            weights = {"sample_weight": compute_sample_weight("balanced", rows.y)} if model is booster else {}
            folds = StratifiedKFold(5, shuffle=True, random_state=0)
            rows["probability"] = cross_val_predict(
                model,
                rows[COLUMNS].to_numpy(),
                rows.y,
                cv=folds,
                method="predict_proba",
                n_jobs=-1,
                params=weights,
            )[:, 1]
            db.register("found", pa.table(rows))
            db.execute("create temp table result as from found")
        return db.table("result").aggregate(RECALL).fetchall()[0][0]


def as_good(our_recall, their_recall):
    return our_recall > their_recall - 0.05


CASES = [
    *(
        Case(
            f"Mammography, {ensemble}",
            partial(ours, ensemble),
            {
                f"{peer} on {backend}": partial(library, ensemble, backend)
                for backend in ("threading", "multiprocessing")
            },
            "0.87×",
            as_good,
            prepare,
        )
        for ensemble, peer in (
            ("balanced-forest", "imbalanced-learn"),
            ("easy-ensemble", "imbalanced-learn"),
            ("adaboost", "scikit-learn"),
        )
    ),
    Case("Mammography, smoteboost", partial(ours, "smoteboost"), prepare=prepare),
]
