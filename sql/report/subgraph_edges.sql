-- One row per pattern, with its edges as lists that a script can read.
select
    pattern_text as pattern,
    size,
    count,
    support,
    nodes,
    list_transform(edges, lambda edge: [cast(edge.source as varchar), cast(edge.target as varchar), edge.label]) as edges
from {{ patterns }}
