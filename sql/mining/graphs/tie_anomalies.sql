-- One row per node that has more of its ties outside its community than the other members have.
{% import "mining/graphs/scores.sql" as scores %}
with typical_edge as (  -- the weight of a typical edge, so that scores do not depend on the weights' scale
    select fsum(weight * weight) / fsum(weight) as weight from {{ graph.edges }}
),

tie_counts as (
    select ties.*, outside / typical_edge.weight as successes, strength / typical_edge.weight as trials
    from {{ ties }} as ties, typical_edge
    where degree > 0
),

community_rates as (
    select *, (sum(successes) over members - successes + 0.5) / (sum(trials) over members - trials + 1) as probability
    from tie_counts
    window members as (partition by community)
),

residuals as (
    select
        *,
        {{ scores.deviance_residual() }} as deviance_residual
    from community_rates
),

scored as (
    select *, deviance_residual / {{ scores.dispersion() }} as score from residuals
)

select
    node,
    score,
    'ties' as kind,
    outside as observed,
    strength * probability as expected,
    format(
        '{:.0f}% of its ties go to {:,} other communit{}, against {:.0f}% for the rest of its own',
        100 * outside / strength, other_communities, if(other_communities = 1, 'y', 'ies'), 100 * probability
    ) as reason
from scored
where score > 0
