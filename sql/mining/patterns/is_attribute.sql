-- One row: the share of the lines whose owner always has the same value, and whether values belong to baskets instead.
with lines as (
    select {{ basket }} as basket, {{ owner }} as owner, coalesce(cast({{ value }} as varchar), '') as value
    from {{ rows }} as line
),

owners as (
    select count(*) as lines, min(value) = max(value) as has_one_value
    from lines
    where owner is not null
    group by owner
),

baskets as (
    select min(owner) < max(owner) as has_several_owners, min(value) < max(value) as has_several_values
    from lines
    group by basket
)

select
    (select sum(case when has_one_value then lines else 0 end) / sum(lines) from owners where lines > 1),
    (select bool_or(has_several_owners) and not bool_or(has_several_values) from baskets)
