-- One row per linked node, scored by its degree: the smaller of a robust z-score and a binomial deviance residual.
{% import "mining/graphs/scores.sql" as scores %}
with degrees as (  -- each other node is a trial, and each neighbour a success
    select id, count(*) as successes
    from (select unnest([source, target]) as id from {{ graph.edges }})
    group by id
),

with_median as (
    select *, median(successes) over () as median_degree, count(*) over () - 1 as trials
    from degrees
),

deviations as (
    select *, abs(ln(successes / median_degree)) as deviation, (median_degree + 0.5) / (trials + 1) as probability
    from with_median
),

scored as (
    select
        *,
        {{ scores.deviance_residual() }} as deviance_residual,
        -- The standard deviation, estimated from the median and from the mean absolute deviation.
        greatest(1.4826 * median(deviation) over (), 1.2533 * avg(deviation) over (), 1e-9) as dispersion
    from deviations
)

select
    nodes.node,
    least(deviation / dispersion, abs(deviance_residual)) as score,
    'degree' as kind,
    cast(successes as double) as observed,
    cast(median_degree as double) as expected,
    format(
        'has {:,} neighbour{}, where the typical node has {}',
        successes, if(successes = 1, '', 's'), {{ scores.formatted("median_degree") }}
    ) as reason
from scored
join {{ graph.nodes }} as nodes using (id)
