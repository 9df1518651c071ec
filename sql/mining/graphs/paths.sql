-- One row per shortest path, the nearest first for each source.
with all_nodes as (
    select list(node order by id) as nodes from {{ nodes }}
),

named as (
    select routes.source, routes.target, routes.distance, list_select(all_nodes.nodes, routes.stops) as path
    from {{ routes }} as routes, all_nodes
)

select
    path[1] as source,
    path[-1] as target,
    distance,
    len(path) - 1 as hops,
    path,
    array_to_string(path, ' → ') as path_text
from named
order by named.source, distance, named.target
