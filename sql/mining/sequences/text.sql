-- How a list of steps reads as text.
{% macro steps(column) -%}
array_to_string(list_transform({{ column | name }}, lambda step: array_to_string(step, ', ')), ' → ')
{%- endmacro %}
