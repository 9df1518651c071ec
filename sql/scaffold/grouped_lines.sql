-- One row per line: its basket, and the group that its item belongs to.
select line.{{ basket }} as basket, member.item
from {{ rows }} as line
left join (
    select {{ role.members.key | name("_input") }} as key, min({{ level | name("_input") }}) as item
    from {{ role.members.table.rows }} as _input
    group by 1
) as member on member.key = {{ role.column | name("line") }}
