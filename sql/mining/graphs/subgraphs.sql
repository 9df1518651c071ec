-- One row per frequent subgraph. Its edges name their ends by position in nodes.
with node_labels as (
    select list(cast(label as text) order by label_id) as labels
    from (select distinct label_id, label from {{ nodes }})
),

edge_labels as (
    select list(cast(label as text) order by id) as labels from {{ edge_labels }}
),

labelled_patterns as (
    select
        patterns.rank,
        patterns.count,
        list_select(node_labels.labels, patterns.labels) as nodes,
        list_transform(
            patterns.edges,
            lambda edge: {'source': edge[1] + 1, 'target': edge[2] + 1, 'label': edge_labels.labels[edge[3]]}
        ) as edges
    from {{ patterns }} as patterns, node_labels, edge_labels
)

select
    array_to_string(
        list_transform(edges, lambda edge: concat(
            '(', edge.source, ':' || nodes[edge.source], ')-',
            '[' || edge.label || ']-', {{ ">" if directed else "" }},
            '(', edge.target, ':' || nodes[edge.target], ')'
        )),
        ', '
    ) as pattern_text,
    nodes,
    edges,
    len(edges) as size,
    count,
    count / {{ total }} as support
from labelled_patterns
order by count desc, rank
