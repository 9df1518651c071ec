-- One row per edge to draw: the strongest few of each drawn node. Each large community gets its share of the nodes.
with links as (
    select source, target, weight from {{ edges }}
    union all
    select target, source, weight from {{ edges }}
),

strengths as (
    select members.node, members.community, fsum(links.weight) as strength
    from {{ members }} as members
    join links on links.source = members.node
    where members.community < {{ max_communities }}
    group by all
),

ranked as (
    select
        *,
        (row_number() over (partition by community order by strength desc, node) - 1)
        / count(*) over (partition by community) as relative_rank
    from strengths
),

drawn as (
    select * from ranked order by relative_rank, community limit {{ max_nodes }}
)

select
    cast(sources.node as varchar) as source,
    cast(targets.node as varchar) as target,
    sources.community,
    sources.strength,
    links.weight
from drawn as sources
left join (links join drawn as targets on targets.node = links.target) on sources.node = links.source
-- Weights are relative to the target's strength, or every node would be linked to the same few hubs.
qualify row_number() over (
    partition by sources.node order by links.weight / sqrt(targets.strength) desc, targets.node
) <= {{ edges_per_node }}
order by sources.strength desc, source, target
