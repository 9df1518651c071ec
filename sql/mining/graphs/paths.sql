-- One row per shortest path, the nearest first for each source.
with all_nodes as (
    select list(node order by id) as nodes from {{ nodes }}
),

labelled_paths as (
    select found_paths.source, found_paths.target, found_paths.distance, list_select(all_nodes.nodes, found_paths.node_ids) as path
    from {{ found_paths }} as found_paths, all_nodes
)

select
    path[1] as source,
    path[-1] as target,
    distance,
    len(path) - 1 as hops,
    path,
    array_to_string(path, ' → ') as path_text
from labelled_paths
order by labelled_paths.source, distance, labelled_paths.target
