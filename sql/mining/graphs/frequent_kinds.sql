-- One row per kind of edge that is frequent seen from either end, numbered from 0.
with frequent as (
    select here, there, label, way
    from {{ arcs }}
    group by all
    having count(distinct {% if by_graph %}graph{% else %}node{% endif %}) >= {{ min_count }}
)

select row_number() over (order by a.here, a.there, a.label, a.way) - 1 as kind, a.*
from frequent as a
semi join frequent as b on a.here = b.there and a.there = b.here and a.label = b.label and a.way = -b.way
