"""Turns columns into features: numbers as they are, as logarithms or as ranks, and text as one-hot indicators.

The transforms are SQL expressions, so DuckDB, Spark and a model's stored macro all apply the same ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from warehouse.engine.arrays import Floats
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import OptionError
from warehouse.mining.method import Job

MAX_CATEGORIES = 100
PERCENTILES = np.linspace(0, 1, 101)
MIN_SKEWNESS = 1  # of a column that `scale: auto` takes the logarithm of
MAX_NEGATIVE_SHARE = 0.05  # of such a column: a few refunds among amounts, but not a column that is centred on 0


@dataclass(frozen=True)
class Feature:
    """A numeric column as it is."""

    is_transformed: ClassVar[bool] = False

    column: str

    @property
    def name(self) -> str:
        return self.column

    def read(self, *qualifier: str) -> Sql:
        """Its value in the data's own units."""
        return compose("{}::double", Name(*qualifier, self.column))

    def transform(self, value: Sql) -> Sql:
        return value

    def untransform(self, values: Floats) -> Floats:
        return values

    def sql(self, *qualifier: str) -> Sql:
        """The value that is clustered. It is NULL or not finite where the column is."""
        return self.transform(self.read(*qualifier))


@dataclass(frozen=True)
class Logarithm(Feature):
    """ln(1 + x), mirrored for negative values. x is counted in a `unit` below 1 if most values are that small."""

    is_transformed = True

    unit: float

    @property
    def name(self) -> str:
        return f"log({self.column})"

    def transform(self, value: Sql) -> Sql:
        return compose("(sign({0}) * ln(1 + abs({0}) / {1}))", value, self.unit)

    def untransform(self, values: Floats) -> Floats:
        return _rounded(np.sign(values) * np.expm1(np.abs(values)) * self.unit)


@dataclass(frozen=True)
class Rank(Feature):
    """The percentile rank, from 0 to 1: exact at the `knots`, and linear between them."""

    is_transformed = True

    knots: list[float]
    ranks: list[float]

    @property
    def name(self) -> str:
        return f"rank({self.column})"

    def transform(self, value: Sql) -> Sql:
        points = list(zip(self.knots, self.ranks, strict=True))
        pieces = [(x, y, next_x, (next_y - y) / (next_x - x)) for (x, y), (next_x, next_y) in pairwise(points)]
        return render("mining/clusters/common/rank", value=value, first=points[0], pieces=pieces, last=points[-1])

    def untransform(self, values: Floats) -> Floats:
        return _rounded(np.interp(values, self.ranks, self.knots))


@dataclass(frozen=True)
class Indicator(Feature):
    """1 where a text column holds one category, and 0 elsewhere. NULL is a category too."""

    category: str | None

    @property
    def name(self) -> str:
        return f"{self.column}={'NULL' if self.category is None else self.category}"

    def read(self, *qualifier: str) -> Sql:
        pattern = "case when {}::varchar is not distinct from {} then 1e0 else 0e0 end"
        return compose(pattern, Name(*qualifier, self.column), self.category)


def encode(job: Job, table: Name, columns: Sequence[str], scale: str) -> list[Feature]:
    """The features of some columns, in their order."""
    features: list[Feature] = []
    for column in columns:
        if job.is_text(column):
            features += _indicators(job, table, column)
        elif job.columns[column] == "BOOLEAN":
            features.append(Feature(column))
        else:
            job.require_numbers("columns", column)
            features.append(
                _numeric(job, table, column, scale) if scale in ("auto", "log", "rank") else Feature(column)
            )
    return features


def _indicators(job: Job, table: Name, column: str) -> list[Indicator]:
    query = compose("select distinct {}::varchar as category from {} limit {}", Name(column), table, MAX_CATEGORIES + 1)
    categories = sorted((row[0] for row in job.db.rows(query)), key=lambda each: (each is None, each or ""))
    if len(categories) > MAX_CATEGORIES:
        raise OptionError(
            "columns",
            f'"{column}" holds more than {MAX_CATEGORIES} different texts, too many to make segments of. '
            "Leave it out, or cast it if it holds numbers.",
        )
    return [Indicator(column, category) for category in categories or [None]]


def _numeric(job: Job, table: Name, column: str, scale: str) -> Feature:
    plain = Feature(column)
    pattern = "select quantile_disc({0}, [{1}]) from {2} where isfinite({0})"
    shares = PERCENTILES * (1 - 1e-12)  # so that no engine's rounding picks the next row
    percentiles = np.array(job.db.value(compose(pattern, plain.read(), shares.tolist(), table)) or [0.0])
    if percentiles[0] == percentiles[-1]:
        return plain
    if scale == "rank":
        knots, inverse, counts = np.unique(percentiles, return_inverse=True, return_counts=True)
        return Rank(column, knots.tolist(), (np.bincount(inverse, PERCENTILES) / counts).tolist())
    unit = min(1.0, float(np.median(np.abs(percentiles[percentiles != 0]))))
    logarithms, skewness = np.sign(percentiles) * np.log1p(np.abs(percentiles) / unit), _skewness(percentiles)
    is_skewed = skewness > MIN_SKEWNESS and (percentiles < 0).mean() <= MAX_NEGATIVE_SHARE
    helps = abs(_skewness(logarithms[percentiles >= 0])) < skewness / 2 if is_skewed else False
    return Logarithm(column, unit) if scale == "log" or helps else plain


def _skewness(values: Floats) -> float:
    deviations = (values - values.mean()) / (np.ptp(values) or 1)
    return float((deviations**3).mean() / (deviations.std() or 1) ** 3)


def _rounded(values: Floats) -> Floats:
    """Without the error of going there and back, so that a medoid shows the value of its row."""
    return np.array([float(f"{value:.12g}") for value in values])
