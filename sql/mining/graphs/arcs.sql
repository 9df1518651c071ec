-- One row per distinct labelled edge, from each of its ends. way is 1 along the edge, -1 against it, 0 if undirected.
with edges as (
    select
        a.graph, a.id as source, b.id as target, a.label_id as source_label, b.label_id as target_label,
        labels.id as label
    from {{ links }} as links
    join {{ nodes }} as a on links.source = a.node and links.part = a.part
    join {{ nodes }} as b on links.target = b.node and links.part = b.part
    join {{ edge_labels }} as labels on links.label is not distinct from labels.label
    where a.id <> b.id
)

select
    graph, source as node, target as other, source_label as here, target_label as there, label,
    {{ 1 if directed else 0 }} as way
from edges
union
select graph, target, source, target_label, source_label, label, {{ -1 if directed else 0 }}
from edges
