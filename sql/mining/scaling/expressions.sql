{# Expressions that several statements share. #}

{# A number as a double, or NULL if it is NaN or infinite. #}
{% macro finite(value) -%}
case when isfinite({{ value }}::double) then {{ value }}::double end
{%- endmacro %}

{# Columns as one struct of doubles, for a UDF. #}
{% macro as_struct(columns) -%}
struct_pack({% for column in columns %}x{{ loop.index }} := {{ column }}::double{% if not loop.last %}, {% endif %}{% endfor %})
{%- endmacro %}

{# Whether two tables' rows have the same group key, in which NULL is a value like any other. #}
{% macro same_group(keys, left, right) -%}
{% for key in keys %}{{ key.last | name(left) }} is not distinct from {{ key.last | name(right) }}{% if not loop.last %} and {% endif %}{% else %}true{% endfor %}
{%- endmacro %}

{# Indented for a select list. #}
{% macro scaled(value, center, spread, range_low, range_width) -%}
case when isfinite({{ value }}::double) and isfinite({{ center }}) then
        ({{ value }}::double - {{ center }}) / coalesce(nullif({{ spread }}, 0), 'infinity'::double)
        {%- if range_width != 1 %} * {{ range_width }}{% endif %} + {{ range_low }}
    end
{%- endmacro %}

{% macro unscaled(value, center, spread, range_low, range_width) -%}
({{ value }}::double - {{ range_low }}) / {{ range_width }} * {{ spread }} + {{ center }}
{%- endmacro %}
