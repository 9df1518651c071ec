{# Expressions that several statements share. #}

{# Whether a row can be clustered. It is NULL, not false, where a value is NULL. #}
{% macro is_usable(columns) -%}
{% for column in columns %}isfinite({{ column }}::double){% if not loop.last %} and {% endif %}{% endfor %}
{%- endmacro %}

{# A value's place along one axis of a grid, from 0. The greatest value is in the last cell. #}
{% macro place(axis, size) -%}
{% set column, low, span = axis %}
least(floor(({{ column | name("source") }}::double - {{ low }}) * {{ size }} / {{ span or 1 }})::bigint, {{ size - 1 }})
{%- endmacro %}

{# The number of a row's cell, or NULL if it cannot be clustered. #}
{% macro cell(axes, size) -%}
case when {{ is_usable(axes | map("first") | names("source")) }} then
    {% for axis in axes %}
    {% if not loop.first %}+ {% endif %}{{ size ** loop.revindex0 }} * {{ place(axis, size) }}
    {% endfor %}
end
{%- endmacro %}
