"""The options of `classify`."""

from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Column, Columns, OptionalColumn, OptionalTable, Options, Seed

Ensemble = Literal[
    "logistic",
    "gradient-boosting",
    "extra-trees",
    "random-forest",
    "balanced-forest",
    "easy-ensemble",
    "adaboost",
    "smoteboost",
]
CANDIDATES: tuple[Ensemble, ...] = get_args(Ensemble)  # of two that do equally well, `auto` picks the earlier
ADABOOST_FAMILY = ("easy-ensemble", "adaboost", "smoteboost")


class Classify(Options):
    main_options = ("positive", "ensemble", "threshold", "score", "fold_group", "fold_time")
    applied_after_fitting = ("refit", "score", "threshold")

    target: Column = Field(description="The column of labels. Rows where it is NULL are scored, not learned from.")
    columns: Columns = Field(
        min_length=1, description="The columns to learn from: numbers, times, booleans or categories."
    )
    positive: Annotated[str | None, BeforeValidator(lambda label: label if label is None else str(label))] = Field(
        None, description="The label of the positive class. By default, the rarer of two."
    )
    ensemble: Literal["auto", Ensemble] = Field(
        "auto", description="The kind of model. `auto` picks one of the others by cross-validation."
    )
    estimators: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="Trees in a forest, rounds of boosting, or the bags of `ensemble: easy-ensemble`.",
    )
    calibrate: bool = Field(
        True, description="Whether to calibrate `probability`, so that a tenth of the rows given 0.1 are positive."
    )
    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The probability from which a row is predicted positive. "
        "By default the one with the best expected F1, or 0.5 without calibration.",
    )
    folds: int = Field(5, ge=2, description="The folds of the cross-validation.")
    fold_group: OptionalColumn = Field(
        None, description="A column, such as the customer, whose rows must stay together in one fold."
    )
    fold_time: OptionalColumn = Field(
        None, description="A column of times. Each fold is then a period, predicted from the earlier ones."
    )
    score: OptionalTable = Field(
        None, description="Another table, or a SELECT, whose rows to predict. They are the side result `scored`."
    )
    refit: bool = Field(True, description="Fit anew at every run. Otherwise a declared model keeps its last fit.")
    baseline: bool = Field(True, description="Whether to also fit a plain model, for comparison.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.fold_group and self.fold_time:
            raise OptionError("fold_time", "folds go by group or by time, not both. Leave one of the two out.")
        if self.ensemble == "logistic" and self.estimators:
            raise OptionError("estimators", "logistic regression has none. Leave it out.")
        return self
