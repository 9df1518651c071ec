"""The scalings and distances that every warehouse file holds as SQL macros.

They use no if(), which DuckDB 1.x cannot read back, and no lambda, which makes the 2.0 shell print a warning.
"""

from warehouse.engine.render import Sql
from warehouse.mining.method import Macro

EARTH_RADIUS_KM = 6371.0088

_SCALED = "(x::double - {center}) / coalesce(nullif({spread}, 0), 'infinity'::double) + 0"

_IF_COMPARABLE = """case
    when len(a) != len(b) then error('The two lists must have the same length.')
    when list_count(a) = len(a) and list_count(b) = len(b) then {}
end"""

_OVER_DIFFERENCES = "(select {} from (select abs(unnest(a::double[]) - unnest(b::double[])) as _gap))"

_MINKOWSKI = f"""case
        when p < 1 then error('The power of a Minkowski distance must be at least 1.')
        when isinf(p::double) then {_OVER_DIFFERENCES.format("max(_gap)")}
        else pow({_OVER_DIFFERENCES.format("sum(pow(_gap, p))")}, 1 / p)
    end"""

_JACCARD = """case
    when a is null or b is null then null
    when list_unique(list_concat(a, b)) = 0 then 0
    else 2 - (list_unique(a) + list_unique(b)) / list_unique(list_concat(a, b))
end"""

_HAVERSINE = f"""case when latitude1 + longitude1 + latitude2 + longitude2 is not null then
    2 * {EARTH_RADIUS_KM} * asin(sqrt(least(1,
        pow(sin(radians(latitude2::double - latitude1) / 2), 2)
        + cos(radians(latitude1)) * cos(radians(latitude2))
        * pow(sin(radians(longitude2::double - longitude1) / 2), 2)
    )))
end"""

MACROS: dict[str, Macro] = {
    "minmax": Macro(["x", "low", "high"], Sql(_SCALED.format(center="low", spread="high::double - low"))),
    "zscore": Macro(["x", "mean", "deviation"], Sql(_SCALED.format(center="mean", spread="deviation::double"))),
    "euclidean": Macro(["a", "b"], Sql(_IF_COMPARABLE.format("list_distance(a::double[], b::double[])"))),
    "manhattan": Macro(["a", "b"], Sql(_IF_COMPARABLE.format(_OVER_DIFFERENCES.format("sum(_gap)")))),
    "chebyshev": Macro(["a", "b"], Sql(_IF_COMPARABLE.format(_OVER_DIFFERENCES.format("max(_gap)")))),
    "minkowski": Macro(["a", "b", "p"], Sql(_IF_COMPARABLE.format(_MINKOWSKI))),
    "jaccard_distance": Macro(["a", "b"], Sql(_JACCARD)),
    "haversine": Macro(["latitude1", "longitude1", "latitude2", "longitude2"], Sql(_HAVERSINE)),
}
