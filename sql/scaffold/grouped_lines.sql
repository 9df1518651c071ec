-- One row per line: its basket, and the group that its item belongs to.
select line.basket, member.item
from (select {{ basket }} as basket, {{ role.column | name("_input") }} as key from {{ rows }} as _input) as line
left join (
    select {{ role.dimension.key | name("_input") }} as key, min({{ level | name("_input") }}) as item
    from {{ role.dimension.table.rows }} as _input
    group by 1
) as member on member.key = line.key
