-- One row per member and ancestor. Each member is its own ancestor, at distance 0.
with recursive pairs as (
    select _member, _member as _ancestor, 0 as distance from {{ members }}
    union all
    select pairs._member, ancestor._parent, pairs.distance + 1
    from pairs
    join {{ members }} as ancestor on ancestor._member = pairs._ancestor
    where ancestor._parent is not null
)

select
    {{ key | names("member") }},
    {% for attribute, column in attributes %}
    {{ attribute | name("ancestor") }} as {{ column | name }},
    {% endfor %}
    depths.depth as {{ depth }},
    pairs.distance as {{ distance }}
from pairs
join {{ members }} as member on member._member = pairs._member
join {{ members }} as ancestor on ancestor._member = pairs._ancestor
join {{ depths }} as depths on depths._member = pairs._ancestor
order by {{ key | names("member") }}, pairs.distance
