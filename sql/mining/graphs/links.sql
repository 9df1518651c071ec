-- One row per row of an edge table, under the names that later steps use, with both ends in one type.
with renamed as (
    select
        {{ group_key }} as group_key,
        {{ options.source | name }} as source,
        {{ options.target | name }} as target,
        cast({{ weight | name if weight else 1 }} as double) as weight,
        {{ label | name if label else none }} as label
    from {{ rows }}
)

select * from renamed
union all
-- No rows: the union only casts source and target to a common type.
(select * replace (target as source, source as target) from renamed limit 0)
