"""The SQL macros that are stored in every warehouse file."""

from dataclasses import asdict, dataclass

from warehouse.engine.render import render
from warehouse.mining.clusters.common.options import EARTH_RADIUS_KM
from warehouse.mining.method import Macro

SCALAR_PARAMETERS = {
    "minmax": ["x", "low", "high"],
    "zscore": ["x", "mean", "deviation"],
    "euclidean": ["a", "b"],
    "manhattan": ["a", "b"],
    "chebyshev": ["a", "b"],
    "minkowski": ["a", "b", "p"],
    "jaccard_distance": ["a", "b"],
    "haversine": ["latitude1", "longitude1", "latitude2", "longitude2"],
}


@dataclass(frozen=True)
class Limits:
    """The limits at which the mining macros fail, rather than exhaust the memory of a BI server."""

    max_pairs: int = 2_000_000_000  # of frequent items within baskets
    max_varied_pairs: int = 100_000_000  # the same, where more than `many_items` are frequent
    many_items: int = 10_000
    max_itemsets: int = 1_000_000
    max_bytes: int = 2_000_000_000  # of the itemsets' bitmaps
    max_rules: int = 2_000_000


def stored_macros() -> dict[str, Macro]:
    return {**mining_macros(Limits()), **scalar_macros()}


def scalar_macros() -> dict[str, Macro]:
    return {
        name: Macro(parameters, render(f"serve/macros/{name}", earth_radius=EARTH_RADIUS_KM))
        for name, parameters in SCALAR_PARAMETERS.items()
    }


def mining_macros(limits: Limits) -> dict[str, Macro]:
    """Each macro is self-contained, since one can call another only while its file is the current database."""
    advice = "the limit of this macro. Raise {}, or use `warehouse mine`."
    of_support = advice.format("min_support")
    values = {
        **asdict(limits),
        "too_many_pairs": f"The baskets hold over {limits.max_pairs:,} pairs of frequent items, {of_support}",
        "too_many_varied_pairs": f"The baskets hold over {limits.max_varied_pairs:,} pairs "
        f"of over {limits.many_items:,} frequent items, {of_support}",
        "too_many_itemsets": f"More than {{:,}} itemsets are frequent, {of_support}",
        "too_many_rules": f"More than {limits.max_rules:,} rules hold, {advice.format('min_confidence')}",
    }
    shared = ["source", "basket", "item", "min_support"]
    return {
        name: Macro(parameters, render(f"serve/macros/{name}", **values), returns_table=True)
        for name, parameters in (("frequent_itemsets", shared), ("association_rules", [*shared, "min_confidence"]))
    }
