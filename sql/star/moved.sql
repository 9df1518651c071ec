-- One row per earlier surrogate key of a member that has gained or lost a version.
{% from "star/macros.sql" import same %}
with changed as (
    select {{ key | names }}
    from (
        select _row, {{ key | names }} from {{ before }}
        union all
        select {{ surrogate | name }}, {{ key | names }} from {{ table }}
    )
    group by _row, {{ key | names }}
    having count(*) = 1
)

select before.*
from {{ before }} as before
semi join changed on {{ same("before", key, "changed") }}
