{# The cluster whose centre is nearest to the arguments. Only the order of the distances matters, so roots are left out. #}
{% from "mining/clusters/common/expressions.sql" import is_usable %}
{% macro terms(center) -%}
[{% for argument in arguments %}pow(abs({{ argument }} - {{ center[loop.index0] }}) / {{ spreads[loop.index0] }}, {{ 1 if metric == "chebyshev" else power }}), {% endfor %}]
{%- endmacro %}
{% macro point(values) -%}
[{% for value in values %}({{ value }} - {{ origin[loop.index0] }}) / {{ spreads[loop.index0] }}, {% endfor %}]
{%- endmacro %}
{% macro distance(center) %}
{% if metric == "euclidean" %}
list_distance({{ point(arguments) }}, {{ point(center) }})
{% elif metric == "haversine" %}
pow(sin(radians({{ arguments[0] }} - {{ center[0] }}) / 2), 2)
+ cos(radians({{ arguments[0] }})) * cos(radians({{ center[0] }}))
* pow(sin(radians({{ arguments[1] }} - {{ center[1] }}) / 2), 2)
{% elif metric == "jaccard" %}
list_sum({{ terms(center) }}) / greatest(1, list_sum(
    [{% for argument in arguments %}greatest({{ argument }}, {{ center[loop.index0] }}), {% endfor %}]
))
{% elif metric == "chebyshev" %}
list_max({{ terms(center) }})
{% else %}
list_sum({{ terms(center) }})
{% endif %}
{% endmacro %}
{% if row %}
{# Features that take work are computed once, and not for each centre. #}
(select
{% endif %}
case when {{ is_usable(arguments) }} then
{% if center_list %}
    {# Many centres are one constant, with a row for each: its values and then its number. #}
    (
        select min([{{ distance(listed_values) }}, {{ listed_center }}[-1]])[2]::integer
        from (select unnest({{ center_list }}::double[][]) as {{ listed_center }})
    )
{% else %}
    [{{ numbers }}][list_grade_up([{% for center in centers %}{{ distance(center) }}, {% endfor %}])[1]]
{% endif %}
end
{% if row %}
from (select [{{ values }}] as {{ row }}))
{% endif %}
