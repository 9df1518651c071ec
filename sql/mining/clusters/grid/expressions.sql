{% from "mining/clusters/common/expressions.sql" import is_usable %}

{# A value's coordinate along one axis, from 0. The maximum is in the last cell. #}
{% macro coordinate(axis, size) -%}
{% set column, low, span = axis %}
least(floor(({{ column | name("source") }}::double - {{ low }}) * {{ size }} / {{ span or 1 }})::bigint, {{ size - 1 }})
{%- endmacro %}

{# The id of a row's cell, or -1 if the row cannot be clustered. Indented for a select list. #}
{% macro cell(axes, size) -%}
case
        when {{ is_usable(axes | map("first") | names("source")) }}
        {% for axis in axes %}
        {%+ if loop.first %}then{% else %}    +{% endif %} {{ size ** loop.revindex0 }} * {{ coordinate(axis, size) }}
        {% endfor %}
        else -1
    end
{%- endmacro %}
