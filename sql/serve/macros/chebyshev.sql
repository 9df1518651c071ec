-- The largest difference between two lists.
{% import "serve/macros/vectors.sql" as vectors %}
{% call vectors.if_comparable() %}(select max(_gap) {{ vectors.from_gaps() }}){% endcall %}
