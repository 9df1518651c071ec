{# What the scalings and distances share.
   They use no if(), which DuckDB 1.x cannot read back, and no lambda, which makes the 2.0 shell print a warning. #}
{% macro if_comparable() -%}
case
    when len(a) != len(b) then error('The two lists must have the same length.')
    when list_count(a) = len(a) and list_count(b) = len(b) then {{ caller() }}
end
{%- endmacro %}
{% macro from_gaps() -%}
from (select abs(unnest(a::double[]) - unnest(b::double[])) as _gap)
{%- endmacro %}
