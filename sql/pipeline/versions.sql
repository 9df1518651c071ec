{# Whether two rows have the same values. Parallel sums of floats differ in their last digits from run to run. #}
{% macro same_values(left, right, types) -%}
{% for column, type in types.items() %}
{% if not loop.first %} and {% endif %}
{% if type == "DOUBLE" %}
printf('%.11g', {{ column | name(left) }}) is not distinct from printf('%.11g', {{ column | name(right) }})
{% else %}
{{ column | name(left) }} is not distinct from {{ column | name(right) }}
{% endif %}
{% endfor %}
{%- endmacro %}
