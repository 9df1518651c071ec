"""The `classify` method."""

from warehouse.engine.extras import extra
from warehouse.engine.render import compose, render
from warehouse.mining.classify.options import Classify
from warehouse.mining.method import Job, Result, renaming_notes


def classify(job: Job, options: Classify) -> Result:
    """Classify imbalanced data: predict a rare label with an ensemble that balances the classes.

    Labelled rows get out-of-fold predictions, and unlabelled ones those of a model of all the labelled.
    Side results: metrics, confusion, importance, scored (the unlabelled rows, likeliest first).
    """
    from warehouse.engine.arrays import to_table
    from warehouse.mining.classify.dataset import read_dataset

    with extra("analytics"):
        from warehouse.mining.classify.validation import cross_validate

    db, notes = job.db, list[str]()
    dataset = read_dataset(job, options, notes)
    validation = cross_validate(dataset, options, db.threads, job.progress)
    scores = {"row_id": dataset.row_ids, "probability": validation.probability, "fold": validation.fold}
    metrics = db.share(
        "metrics", to_table({key: [row[key] for row in validation.metrics] for key in validation.metrics[0]})
    )
    importance = db.share("importance", to_table({"column_name": options.columns, "importance": validation.importance}))
    classes = {"positive": dataset.positive, "negative": dataset.negative}
    added = job.new_columns(["prediction", "probability", "fold"])
    predictions = {
        "rows": dataset.rows,
        "scores": db.share("scores", to_table(scores)),
        "columns": list(job.columns),
        "added": added,
        "threshold": options.threshold,
        **classes,
    }
    notes += renaming_notes(added)
    notes += [
        "{model}: PR-AUC {pr_auc:.3f}, recall {recall:.1%}, {false_positives:,} false positives.".format(**each)
        for each in validation.metrics
    ]
    return Result(
        render("mining/classify/predictions", **predictions, unlabelled=False),
        sides={
            "metrics": compose("select * from {}", metrics),
            "confusion": render("mining/classify/confusion", metrics=metrics, **classes),
            "importance": compose("select * from {} order by importance desc, column_name", importance),
            "scored": render("mining/classify/predictions", **predictions, unlabelled=True),
        },
        notes=notes,
    )
