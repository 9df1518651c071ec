"""The `classify` method."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from warehouse.engine.extras import extra
from warehouse.engine.render import compose, render
from warehouse.mining.method import Column, Columns, Job, Options, Result, Seed, renaming_notes


class Classify(Options):
    target: Column = Field(description="The column of labels. Rows where it is NULL are scored, not learned from.")
    columns: Columns = Field(
        min_length=1, description="The columns to learn from: numbers, times, booleans or categories."
    )
    positive: Annotated[str | None, BeforeValidator(lambda label: label if label is None else str(label))] = Field(
        None, description="The label to look for. By default, the rarer of two."
    )
    ensemble: Literal["balanced-forest", "easy-ensemble", "adaboost", "smoteboost"] = Field(
        "balanced-forest", description="How the rare class gets its weight."
    )
    estimators: int | None = Field(
        None, ge=1, le=10_000, description="Trees in the forest (100), boosted bags (10), or boosting rounds (50)."
    )
    folds: int = Field(5, ge=2, description="The folds of the stratified cross-validation.")
    threshold: float = Field(0.5, ge=0, le=1, description="The probability from which a row is predicted positive.")
    baseline: bool = Field(True, description="Whether to fit a like ensemble with no balancing, to compare.")
    seed: Seed = 0


def classify(job: Job, options: Classify) -> Result:
    """Learn to find a rare class, with an ensemble that makes up for its rarity.

    Labelled rows get out-of-fold predictions, and unlabelled ones those of a model of all the labelled.
    Side results: metrics, confusion, importance, scored (the unlabelled rows, likeliest first).
    """
    import pyarrow as pa

    from warehouse.mining.classify.examples import read_examples

    with extra("analytics"):
        from warehouse.mining.classify.validation import validate

    db, notes = job.db, list[str]()
    examples = read_examples(job, options, notes)
    outcome = validate(examples, options, db.threads, job.progress)
    scores = {"row_id": examples.row_ids, "probability": outcome.probability, "fold": outcome.fold}
    metrics = db.share("metrics", pa.Table.from_pylist(outcome.metrics))
    importance = db.share("importance", pa.table({"column_name": options.columns, "importance": outcome.importance}))
    classes = {"positive": examples.positive, "negative": examples.negative}
    added = job.new_columns(["prediction", "probability", "fold"])
    predictions = {
        "rows": examples.rows,
        "scores": db.share("scores", pa.table(scores)),
        "columns": list(job.columns),
        "added": added,
        "threshold": options.threshold,
        **classes,
    }
    notes += renaming_notes(added)
    notes += [
        "{model}: PR-AUC {pr_auc:.3f}, recall {recall:.1%}, {false_positives:,} false alarms.".format(**each)
        for each in outcome.metrics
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
