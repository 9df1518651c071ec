{# The cluster whose centre is nearest to the arguments. Only the order of the distances matters here. #}
{% from "mining/clusters/expressions.sql" import is_usable %}
{% set arguments = columns | names %}
{% macro gaps(center) -%}
[{% for argument in arguments %}pow(abs({{ argument }}::double - {{ center[loop.index0] }}) / {{ spreads[loop.index0] }}, {{ 1 if metric == "chebyshev" else power }}), {% endfor %}]
{%- endmacro %}
case when {{ is_usable(arguments) }} then
    [{{ numbers }}][list_grade_up([
        {% for center in centers %}
        {% if metric == "haversine" %}
        pow(sin(radians({{ arguments[0] }}::double - {{ center[0] }}) / 2), 2)
        + cos(radians({{ arguments[0] }}::double)) * cos(radians({{ center[0] }}))
        * pow(sin(radians({{ arguments[1] }}::double - {{ center[1] }}) / 2), 2),
        {% elif metric == "jaccard" %}
        list_sum({{ gaps(center) }}) / greatest(1, list_sum(
            [{% for argument in arguments %}greatest({{ argument }}::double, {{ center[loop.index0] }}), {% endfor %}]
        )),
        {% elif metric == "chebyshev" %}
        list_max({{ gaps(center) }}),
        {% else %}
        list_sum({{ gaps(center) }}),
        {% endif %}
        {% endfor %}
    ])[1]]
end
