{# Whether a row can be clustered. It is NULL, not false, where a value is NULL. #}
{% macro is_usable(columns) -%}
{% for column in columns %}isfinite({{ column }}::double){% if not loop.last %} and {% endif %}{% endfor %}
{%- endmacro %}
