-- One row per itemset that may still grow and block of baskets, with a bit for each basket that holds it.
with growing as (
    select id, parent, sibling
    from {{ level }}
    {% if candidates %}
    where id in (select parent from {{ candidates }} union all select sibling from {{ candidates }})
    {% else %}
    where parent in (select parent from {{ level }} group by parent having count(*) > 1)
    {% endif %}
),

shared as (
    select
        growing.id,
        growing.parent,
        a.block
        {% for word in words %}
        , a.bits_{{ word }} & b.bits_{{ word }} as bits_{{ word }}
        {% endfor %}
    from growing
    join {{ shorter }} as a on a.id = growing.parent
    join {{ shorter }} as b on b.id = growing.sibling and b.block = a.block
)

select *
from shared
where {% for word in words %}{% if not loop.first %} or {% endif %}bits_{{ word }} <> 0{% endfor %}
