-- One row per row that is expected but missing, or there but not expected, as text.
{% set digits = {"DOUBLE": 9, "FLOAT": 6} %}
{% macro as_text(table) -%}
select
    {% for column, type in types.items() %}
    {% if type in digits %}
    printf('%.' || {{ digits[type] }} || 'g', cast({{ column | name }} as double) + 0),
    {% else %}
    cast(cast({{ column | name }} as {{ type | sql }}) as varchar),
    {% endif %}
    {% endfor %}
    1 as "one()"
from {{ table }}
{%- endmacro %}
with actual as (
{{ as_text(actual) }}
),

expected as (
{% if expected %}
{{ as_text(expected) }}
{% else %}
    from actual limit 0
{% endif %}
)

select true, * from (from expected except all from actual)
union all
select false, * from (from actual except all from expected)
order by all
