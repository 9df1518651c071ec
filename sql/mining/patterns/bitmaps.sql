-- One row per itemset that can be extended and block of baskets, with a bit for each basket that contains it.
with extendable as (
    select id, parent, sibling
    from {{ level }}
    {% if candidates %}
    where id in (select parent from {{ candidates }} union all select sibling from {{ candidates }})
    {% else %}
    where parent in (select parent from {{ level }} group by parent having count(*) > 1)
    {% endif %}
),

intersections as (
    select
        extendable.id,
        extendable.parent,
        a.block,
        {% for word in words %}
        a.bits_{{ word }} & b.bits_{{ word }} as bits_{{ word }}{% if not loop.last %},{% endif %}
        {% endfor %}
    from extendable
    join {{ shorter }} as a on a.id = extendable.parent
    join {{ shorter }} as b on b.id = extendable.sibling and b.block = a.block
)

select *
from intersections
where {% for word in words %}{% if not loop.first %} or {% endif %}bits_{{ word }} <> 0{% endfor %}
