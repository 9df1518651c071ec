-- The sum of the differences between two lists.
{% import "serve/macros/vectors.sql" as vectors %}
{% call vectors.if_comparable() %}(select sum(_gap) {{ vectors.from_gaps() }}){% endcall %}
