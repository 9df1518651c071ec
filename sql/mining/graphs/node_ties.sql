-- One row per node: its degree, its strength (the weight of its edges), and how much of that leaves its community.
with edge_communities as (
    select edges.*, a.community as source_community, b.community as target_community
    from {{ graph.edges }} as edges
    join {{ members }} as a on edges.source = a.id
    join {{ members }} as b on edges.target = b.id
),

ends as (
    select source as id, target_community as neighbour_community, weight from edge_communities
    union all
    select target, source_community, weight from edge_communities
)

select
    nodes.node,
    members.community,
    count(ends.id) as degree,
    coalesce(fsum(ends.weight), 0) as strength,
    coalesce(fsum(ends.weight) filter (ends.neighbour_community <> members.community), 0) as outside,
    count(distinct ends.neighbour_community) filter (ends.neighbour_community <> members.community) as other_communities
from {{ graph.nodes }} as nodes
join {{ members }} as members on nodes.id = members.id
left join ends on nodes.id = ends.id
group by nodes.node, members.community
