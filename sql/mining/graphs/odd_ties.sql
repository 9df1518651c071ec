-- One row per node that has more of its ties outside its community than the other members have.
{% import "mining/graphs/scores.sql" as scores %}
with unit as (  -- the weight of a typical edge, so that scores do not depend on the unit of weight
    select fsum(weight * weight) / fsum(weight) as weight from {{ graph.edges }}
),

counted as (
    select ties.*, outside / unit.weight as hits, strength / unit.weight as trials
    from {{ ties }} as ties, unit
    where degree > 0
),

compared as (
    select *, (sum(hits) over members - hits + 0.5) / (sum(trials) over members - trials + 1) as chance
    from counted
    window members as (partition by community)
),

surprises as (
    select *, {{ scores.surprise() }} as surprise from compared
),

scored as (
    select *, surprise / {{ scores.spread() }} as score from surprises
)

select
    node,
    score,
    'ties' as kind,
    outside as observed,
    strength * chance as expected,
    format(
        '{:.0f}% of its ties go to {:,} other communit{}, against {:.0f}% for the rest of its own',
        100 * outside / strength, other_communities, if(other_communities = 1, 'y', 'ies'), 100 * chance
    ) as reason
from scored
where score > 0
