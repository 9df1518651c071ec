-- One row per node: its neighbours, the weight of its edges, and how much of that leaves its community.
with crossings as (
    select edges.*, a.community as source_community, b.community as target_community
    from {{ graph.edges }} as edges
    join {{ members }} as a on edges.source = a.id
    join {{ members }} as b on edges.target = b.id
),

ends as (
    select source as id, target_community as reached, weight from crossings
    union all
    select target, source_community, weight from crossings
)

select
    nodes.node,
    members.community,
    count(ends.id) as degree,
    coalesce(fsum(ends.weight), 0) as strength,
    coalesce(fsum(ends.weight) filter (ends.reached <> members.community), 0) as outside,
    count(distinct ends.reached) filter (ends.reached <> members.community) as other_communities
from {{ graph.nodes }} as nodes
join {{ members }} as members on nodes.id = members.id
left join ends on nodes.id = ends.id
group by nodes.node, members.community
