{# Expressions that several statements share. #}

{# A number as a double, or NULL if it is NaN or infinite. #}
{% macro finite(value) -%}
case when isfinite({{ value }}::double) then {{ value }}::double end
{%- endmacro %}

{# Columns as one struct of doubles, for a UDF. #}
{% macro packed(columns) -%}
struct_pack({% for column in columns %}x{{ loop.index }} := {{ column }}::double{% if not loop.last %}, {% endif %}{% endfor %})
{%- endmacro %}

{% macro scaled(value, center, spread, start, width) -%}
case when isfinite({{ value }}::double) and isfinite({{ center }}) then
    ({{ value }}::double - {{ center }}) / coalesce(nullif({{ spread }}, 0), 'infinity'::double)
    {%- if width != 1 %} * {{ width }}{% endif %} + {{ start }}
end
{%- endmacro %}

{% macro unscaled(value, center, spread, start, width) -%}
({{ value }}::double - {{ start }}) / {{ width }} * {{ spread }} + {{ center }}
{%- endmacro %}
