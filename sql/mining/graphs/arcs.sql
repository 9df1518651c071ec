-- One row per distinct labelled edge, from each of its ends. direction is 1 if outgoing, -1 if incoming, 0 if undirected.
with edges as (
    select
        a.graph, a.id as source, b.id as target, a.label_id as source_label, b.label_id as target_label,
        labels.id as label
    from {{ links }} as links
    join {{ nodes }} as a on links.source = a.node and links.group_key = a.group_key
    join {{ nodes }} as b on links.target = b.node and links.group_key = b.group_key
    join {{ edge_labels }} as labels on links.label is not distinct from labels.label
    where a.id <> b.id
)

select
    graph,
    source as node,
    target as neighbour,
    source_label as node_label,
    target_label as neighbour_label,
    label,
    {{ 1 if directed else 0 }} as direction
from edges
union
select graph, target, source, target_label, source_label, label, {{ -1 if directed else 0 }}
from edges
