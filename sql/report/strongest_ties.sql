-- One row per tie to draw: the strongest few of each drawn node. Each large community gets its share of the nodes.
with ties as (
    select source, target, weight from {{ edges }}
    union all
    select target, source, weight from {{ edges }}
),

strengths as (
    select members.node, members.community, fsum(ties.weight) as strength
    from {{ members }} as members
    join ties on ties.source = members.node
    where members.community < {{ most_communities }}
    group by all
),

ranked as (
    select
        *,
        (row_number() over (partition by community order by strength desc, node) - 1)
        / count(*) over (partition by community) as standing
    from strengths
),

drawn as (
    select * from ranked order by standing, community limit {{ most_nodes }}
)

select
    cast(sources.node as varchar) as source,
    cast(targets.node as varchar) as target,
    sources.community,
    sources.strength,
    ties.weight
from drawn as sources
left join (ties join drawn as targets on targets.node = ties.target) on sources.node = ties.source
-- A tie is strong for its nodes' sizes, or every node would be tied to the same few hubs.
qualify row_number() over (
    partition by sources.node order by ties.weight / sqrt(targets.strength) desc, targets.node
) <= {{ ties_per_node }}
order by sources.strength desc, source, target
