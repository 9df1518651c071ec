{# The cluster whose centre is nearest to the arguments. Only the order of the distances matters here. #}
{% from "mining/clusters/expressions.sql" import is_usable %}
{% set arguments = columns | names %}
{% set gaps %}
[{% for argument in arguments %}abs({{ argument }}::double - _center[{{ loop.index }}]) / {{ spreads[loop.index0] }}, {% endfor %}]
{%- endset %}
case when {{ is_usable(arguments) }} then
    [{{ centers | map("first") | list }}][list_grade_up(list_transform(
        [{% for _, center in centers %}[{{ center }}], {% endfor %}],
        lambda _center:
        {% if metric == "haversine" %}
        pow(sin(radians({{ arguments[0] }}::double - _center[1]) / 2), 2)
        + cos(radians({{ arguments[0] }}::double)) * cos(radians(_center[1]))
        * pow(sin(radians({{ arguments[1] }}::double - _center[2]) / 2), 2)
        {% elif metric == "jaccard" %}
        list_sum({{ gaps }}) / greatest(1, list_sum(
            [{% for argument in arguments %}greatest({{ argument }}::double, _center[{{ loop.index }}]), {% endfor %}]
        ))
        {% elif metric == "chebyshev" %}
        list_max({{ gaps }})
        {% else %}
        list_sum(list_transform({{ gaps }}, lambda _gap: pow(_gap, {{ power }})))
        {% endif %}
    ))[1]]
end
