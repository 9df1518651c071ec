"""Shows clusters in the data's own units and categories."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, to_arrow
from warehouse.mining.clusters.common.encoding import Feature, Indicator

MIN_DESCRIBED_DIFFERENCE = 0.5  # from the overall mean, in standard deviations
MIN_DESCRIBED_SHARE = 0.2  # of the cluster, for a category
MAX_DESCRIBED_COLUMNS = 3


def in_own_units(features: Sequence[Feature], centers: Floats) -> dict[str, pa.Array]:
    """Each column's value at the (clusters, features) centres. For text, that is its most frequent category."""
    columns = {}
    for column, group in groupby(range(len(features)), key=lambda index: features[index].column):
        indexes = list(group)
        if categories := [each.category for index in indexes if isinstance(each := features[index], Indicator)]:
            modes = [categories[index] for index in centers[:, indexes].argmax(axis=1)]
            is_null = np.array([mode is None for mode in modes], np.bool_)
            columns[column] = to_arrow([mode or "" for mode in modes], is_null).cast("string")
        else:
            columns[column] = to_arrow(features[indexes[0]].untransform(centers[:, indexes[0]]))
    return columns


def describe(features: Sequence[Feature], means: Floats, overall_means: Floats, differences: Floats) -> str:
    """Names the columns in which one cluster differs most from all the rows."""
    phrases: dict[str, str] = {}
    for index in np.argsort(-np.abs(differences), kind="stable"):
        feature, difference, both = features[index], differences[index], np.array([means[index], overall_means[index]])
        if not abs(difference) >= MIN_DESCRIBED_DIFFERENCE:
            break
        if not isinstance(feature, Indicator):
            own, overall = map(_format_number, feature.untransform(both))
            phrases[feature.column] = (
                f"{'high' if difference > 0 else 'low'} {feature.column} ({own} against {overall})"
            )
        elif difference > 0 and means[index] >= MIN_DESCRIBED_SHARE:
            phrases.setdefault(feature.column, f"{feature.name} ({both[0]:.0%} against {both[1]:.0%})")
    return ", ".join(list(phrases.values())[:MAX_DESCRIBED_COLUMNS]) or "near the average"


def _format_number(number: float) -> str:
    """Three significant digits, or all those before the decimal point if there are more."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number + 0.0:.3g}"
