"""The options of `classify`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from warehouse.mining.method import Column, Columns, Options, Seed


class Classify(Options):
    main_options = ("positive", "ensemble", "threshold", "folds")

    target: Column = Field(description="The column of labels. Rows where it is NULL are scored, not learned from.")
    columns: Columns = Field(
        min_length=1, description="The columns to learn from: numbers, times, booleans or categories."
    )
    positive: Annotated[str | None, BeforeValidator(lambda label: label if label is None else str(label))] = Field(
        None, description="The label of the positive class. By default, the rarer of two."
    )
    ensemble: Literal["balanced-forest", "easy-ensemble", "adaboost", "smoteboost"] = Field(
        "balanced-forest", description="The ensemble method, which decides how the classes are balanced."
    )
    estimators: int | None = Field(
        None, ge=1, le=10_000, description="Trees in the forest (100), boosted bags (10), or boosting rounds (50)."
    )
    folds: int = Field(5, ge=2, description="The folds of the stratified cross-validation.")
    threshold: float = Field(0.5, ge=0, le=1, description="The probability from which a row is predicted positive.")
    baseline: bool = Field(True, description="Whether to also fit a similar model without balancing, for comparison.")
    seed: Seed = 0
