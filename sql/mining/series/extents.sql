-- One row per series: its number, its first and last step, and its offset when all series are concatenated.
with observed as (
    select
        {% for key in keys %}
        {{ key }},
        {% endfor %}
        min(step) as first_seen,
        max(step) as last_seen,
        count(*) as observations
    from {{ observations }}
    where value is not null
    group by all
    having count(*) > 0
),

spans as (
    select
        *,
        row_number() over ({% if keys %}order by {{ keys }}{% endif %}) - 1 as series,
        {% if common_start %}min(first_seen) over (){% else %}first_seen{% endif %} as first_step,
        {% if common_end %}max(last_seen) over (){% else %}last_seen{% endif %} as last_step,
        cast(last_step as hugeint) - first_step + 1 as points
    from observed
)

select *, sum(points) over (order by series) - points as first_position
from spans
order by series
