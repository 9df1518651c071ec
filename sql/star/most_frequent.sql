-- Gives each member and date that has several values of one attribute the most frequent, or the latest of those.
{% from "star/macros.sql" import same %}
{% set identity = key + ["_at"] %}
update {{ states }} as state
set {{ attribute | name }} = winner._value
from (
    select {{ identity | names }}, arg_max({{ attribute | name }}, (_rank, _order)) as _value
    from (
        select {{ identity | names }}, {{ attribute | name }}, count(*) as _rank, max(_order) as _order
        from {{ observations }}
        where {{ attribute | name }} is not null
        group by {{ identity | names }}, {{ attribute | name }}
    )
    group by {{ identity | names }}
    having count(*) > 1
) as winner
where {{ same("state", identity, "winner") }}
