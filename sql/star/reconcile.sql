-- One row per group: a measure in a mart, the same in the core, and whether they agree.
{% from "star/macros.sql" import same %}
{% macro side(table, measure, columns) %}
    select
        {% for column in columns %}
        {{ column | name }} as {{ by[loop.index0] | name }},
        {% endfor %}
        {{ measure }} as _value
    from {{ table }}
    group by all
{%- endmacro %}
with in_mart as (
{{ side(mart_rows, mart_measure, by) }}
),

in_core as (
{{ side(core_rows, core_measure, core_by) }}
)

select
    {% for column in by %}
    coalesce({{ column | name("in_mart") }}, {{ column | name("in_core") }}) as {{ column | name }},
    {% endfor %}
    in_mart._value as mart_value,
    in_core._value as core_value,
    coalesce(in_mart._value, 0) - coalesce(in_core._value, 0) as difference,
    -- The second allowance is for the last digits of a sum of doubles.
    abs(difference) <= {{ tolerance }}
        or typeof(difference) in ('DOUBLE', 'FLOAT') and abs(difference) <= 1e-12 * abs(coalesce(core_value, 0)) as agrees
from in_mart
full join in_core on {% if by %}{{ same("in_mart", by, "in_core") }}{% else %}true{% endif %}

order by all
