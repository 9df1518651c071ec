-- One row: the median of a column's labelled rows, their usual distance from it, and whether any value is missing.
with numbers as (
    select {{ number }} as number
    from {{ rows }}
    where label is not null
),

middle as (
    select
        coalesce(quantile_disc(number, 0.5) filter (isfinite(number)), 0) as center,
        bool_or(number is null or isnan(number)) as has_missing
    from numbers
)

select
    any_value(center) as center,
    coalesce(quantile_disc(abs(number - center), 0.5) filter (isfinite(number - center) and number != center), 1) as spread,
    any_value(has_missing) as has_missing
from numbers, middle
