"""The scalings and distances that every warehouse file holds as SQL macros."""

from warehouse.engine.render import Sql
from warehouse.mining.method import Macro

EARTH_RADIUS_KM = 6371.0088

# The gaps between two lists of numbers, place by place. A list of another length is an error.
_GAPS = """case
    when len(a) != len(b) then error('The two lists must have the same length.')
    when list_count(a) = len(a) and list_count(b) = len(b)
    then list_transform(list_zip(a::double[], b::double[]), lambda _pair: abs(_pair[1] - _pair[2]))
end"""

MACROS: dict[str, Macro] = {
    "minmax": Macro(
        ["x", "low", "high"],
        Sql("(x::double - low) / if(high = low, 'infinity'::double, high::double - low) + 0"),
    ),
    "zscore": Macro(
        ["x", "mean", "deviation"],
        Sql("(x::double - mean) / if(deviation = 0, 'infinity'::double, deviation::double) + 0"),
    ),
    "euclidean": Macro(["a", "b"], Sql(f"sqrt(list_sum(list_transform({_GAPS}, lambda _gap: _gap * _gap)))")),
    "manhattan": Macro(["a", "b"], Sql(f"list_sum({_GAPS})")),
    "chebyshev": Macro(["a", "b"], Sql(f"list_max({_GAPS})")),
    "minkowski": Macro(
        ["a", "b", "p"],
        Sql(f"""case
    when p < 1 then error('The power of a Minkowski distance must be at least 1.')
    when isinf(p::double) then list_max({_GAPS})
    else pow(list_sum(list_transform({_GAPS}, lambda _gap: pow(_gap, p))), 1 / p)
end"""),
    ),
    "jaccard_distance": Macro(
        ["a", "b"],
        Sql("""case
    when a is null or b is null then null
    when list_unique(list_concat(a, b)) = 0 then 0
    else 2 - (list_unique(a) + list_unique(b)) / list_unique(list_concat(a, b))
end"""),
    ),
    "haversine": Macro(
        ["latitude1", "longitude1", "latitude2", "longitude2"],
        Sql(f"""case when latitude1 + longitude1 + latitude2 + longitude2 is not null then
    2 * {EARTH_RADIUS_KM} * asin(sqrt(least(1,
        pow(sin(radians(latitude2::double - latitude1) / 2), 2)
        + cos(radians(latitude1)) * cos(radians(latitude2))
        * pow(sin(radians(longitude2::double - longitude1) / 2), 2)
    )))
end"""),
    ),
}
