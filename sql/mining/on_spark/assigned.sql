-- One row per input row, with its nearest centre and the distance to it.
{% from "mining/clusters/expressions.sql" import is_usable %}
with nearest as (
    select
        *,
        case when {{ is_usable(columns | names) }} then list_min([
            {% for center in centers %}
            {
                'squares': 0e0
                {% for column in columns %}
                    + pow(({{ column | name }}::double - {{ center[loop.index0] }}) / {{ spreads[loop.index0] }}, 2)
                {% endfor %},
                'cluster': {{ numbers[loop.index0] }}
            },
            {% endfor %}
        ]) end as {{ found }}
    from {{ table }}
)

select
    * exclude ({{ found }}),
    nearest.{{ found }}.cluster as {{ added.cluster }},
    sqrt(nearest.{{ found }}.squares) as {{ added.distance }}
from nearest
