-- One row per group, and an empty one for each that has no rows in one of these periods but has figures elsewhere.
{% from "star/macros.sql" import same %}
from {{ rows }}
union all by name
(
    select {{ times | names("shown") }}{% if others %}, {{ others | names("other") }}{% endif %}

    from (select distinct {{ times | names }} from {{ rows }}) as shown
    join {{ other }} as other on {{ same("shown", matched, "other") }}
    except
    select {{ (times + others) | names }} from {{ rows }}
)
