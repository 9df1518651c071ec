-- One row per row of an edge table, under the names that later steps use, with both ends in one type.
with typed as (
    select
        {{ part }} as part,
        {{ options.source | name }} as source,
        {{ options.target | name }} as target,
        cast({{ weight | name if weight else 1 }} as double) as weight,
        {{ label | name if label else none }} as label
    from {{ rows }}
)

select * from typed
union all
select * replace (target as source, source as target) from typed where false
