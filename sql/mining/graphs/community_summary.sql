-- One row per community, with its five most strongly tied nodes. The column modularity sums to the graph's.
with communities as (
    select
        community,
        count(*) as size,
        fsum(strength) as strength,
        fsum(outside) as outside,
        list(node order by strength desc, node)[:5] as top_nodes
    from {{ ties }}
    group by community
),

total as (
    select nullif(fsum(strength), 0) as strength from communities
)

select
    community,
    size,
    (communities.strength - outside) / 2 as inside_weight,
    outside as outside_weight,
    (communities.strength - outside) / total.strength
    - {{ resolution }} * (communities.strength / total.strength) ** 2 as modularity,
    top_nodes,
    array_to_string(top_nodes, ', ') as top_nodes_text
from communities, total
order by community
