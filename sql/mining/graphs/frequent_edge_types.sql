-- One row per edge type that is frequent as seen from both of its ends, numbered from 0.
with frequent as (
    select node_label, neighbour_label, label, direction
    from {{ arcs }}
    group by all
    having count(distinct {% if by_graph %}graph{% else %}node{% endif %}) >= {{ min_count }}
)

select row_number() over (order by a.node_label, a.neighbour_label, a.label, a.direction) - 1 as edge_type, a.*
from frequent as a
semi join frequent as b
    on a.node_label = b.neighbour_label and a.neighbour_label = b.node_label
    and a.label = b.label and a.direction = -b.direction
