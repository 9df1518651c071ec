-- One row per node whose share of all edges at least doubled or halved against the periods before: its sharpest such change.
{% import "mining/graphs/scores.sql" as scores %}
with unit as (  -- the weight of a typical edge, so that scores do not depend on the unit of weight
    select fsum(squares) / fsum(weight) as weight from {{ activity }}
),

periods as (
    select
        number,
        period,
        fsum(weight) / sum(fsum(weight)) over (order by number rows {{ history }} preceding) as chance
    from {{ activity }}
    group by number, period
),

spans as (  -- a period's weight counts in that period, and as history in those that follow
    select
        node,
        number + age as number,
        fsum(if(age = 0, weight, 0)) as observed,
        fsum(if(age > 0, weight, 0)) as earlier
    from {{ activity }}, range({{ history + 1 }}) as ages (age)
    group by 1, 2
),

compared as (
    select
        *,
        observed / unit.weight as hits,
        (observed + earlier) / unit.weight as trials,
        earlier * chance / (1 - chance) as expected
    from spans
    join periods using (number)
    cross join unit
    where number > {{ least_history }} and chance < 1
),

surprises as (
    select *, {{ scores.surprise() }} as surprise from compared
),

scored as (
    select *, abs(surprise) / {{ scores.spread() }} as score from surprises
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
        {{ scores.amount("observed") }},
        {{ "the " ~ grain ~ " from" if grain else "period" }},
        cast(period as text),
        {{ scores.amount("expected") }}
    ) as reason,
    period
from scored
where observed >= 2 * expected or 2 * observed <= expected
qualify row_number() over (partition by node order by round(score, 6) desc, number) = 1
