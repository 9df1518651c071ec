-- One row per node whose share of all edges at least doubled or halved against the periods before: its sharpest such change.
{% import "mining/graphs/scores.sql" as scores %}
with typical_edge as (  -- the weight of a typical edge, so that scores do not depend on the weights' scale
    select fsum(sum_of_squares) / fsum(weight) as weight from {{ activity }}
),

periods as (
    select
        period_number,
        period,
        fsum(weight) / sum(fsum(weight)) over (order by period_number rows {{ history }} preceding) as probability
    from {{ activity }}
    group by period_number, period
),

with_history as (  -- a period's weight counts in that period, and as history in those that follow
    select
        node,
        period_number + age as period_number,
        fsum(if(age = 0, weight, 0)) as observed,
        fsum(if(age > 0, weight, 0)) as earlier
    from {{ activity }}, range({{ history + 1 }}) as ages (age)
    group by all
),

expected_weights as (
    select
        *,
        observed / typical_edge.weight as successes,
        (observed + earlier) / typical_edge.weight as trials,
        earlier * probability / (1 - probability) as expected
    from with_history
    join periods using (period_number)
    cross join typical_edge
    where period_number > {{ min_history }} and probability < 1
),

residuals as (
    select
        *,
        {{ scores.deviance_residual() }} as deviance_residual
    from expected_weights
),

scored as (
    select *, abs(deviance_residual) / {{ scores.dispersion() }} as score from residuals
)

select
    node,
    score,
    'change' as kind,
    observed,
    expected,
    format(
        'its edges {} to {} in {} {}, where {} were expected',
        if(observed > expected, 'rose', 'fell'),
        {{ scores.formatted("observed") }},
        {{ "the " ~ grain ~ " from" if grain else "period" }},
        cast(period as text),
        {{ scores.formatted("expected") }}
    ) as reason,
    period
from scored
where observed >= 2 * expected or 2 * observed <= expected
qualify row_number() over (partition by node order by round(score, 6) desc, period_number) = 1
