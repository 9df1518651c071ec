-- One row per pair of siblings (itemsets with the same parent) that share enough baskets.
with intersections as (
    select
        a.id as parent,
        b.id as sibling,
        sum(
            {% for word in words %}
            {%+ if not loop.first %}+ {% endif %}cast(bit_count(a.bits_{{ word }} & b.bits_{{ word }}) as integer)
            {% endfor %}
        ) as count
    {% if candidates %}
    from {{ candidates }} as candidates
    join {{ bitmaps }} as a on a.id = candidates.parent
    join {{ bitmaps }} as b on b.id = candidates.sibling and b.block = a.block
    {% else %}
    from {{ bitmaps }} as a
    join {{ bitmaps }} as b on b.parent = a.parent and b.block = a.block and a.id < b.id
    {% endif %}
    group by a.id, b.id
)

select parent, sibling, cast(count as bigint) as count
from intersections
where count >= {{ search.min_count }}
