-- One row per input row, with its nearest centre and the distance to it.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
with assigned as (
    select
        *,
        case when {{ is_usable(values) }} then list_min([
            {% for center in centers %}
            {
                'squared_distance': 0e0
                {% for value in values %}
                    + pow(({{ value }} - {{ center[loop.index0] }}) / {{ spreads[loop.index0] }}, 2)
                {% endfor %},
                'cluster': {{ numbers[loop.index0] }}
            },
            {% endfor %}
        ]) end as {{ assignment }}
    from {{ table }}
)

select
    * exclude ({{ assignment }}),
    assigned.{{ assignment }}.cluster as {{ added.cluster }},
    sqrt(assigned.{{ assignment }}.squared_distance) as {{ added.distance }}
from assigned
