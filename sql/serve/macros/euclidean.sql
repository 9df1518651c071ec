-- The straight-line distance between two lists.
{% import "serve/macros/vectors.sql" as vectors %}
{% call vectors.if_comparable() %}list_distance(a::double[], b::double[]){% endcall %}
