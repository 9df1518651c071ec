-- One row per drawn hash, with the numbers that it stands for.
with found as (
    select distinct * from (
        {{ numbers }}
    )
    where hash in (select hash from {{ drawn }})
)

select found.* from found join {{ drawn }} using (hash) order by found.hash
