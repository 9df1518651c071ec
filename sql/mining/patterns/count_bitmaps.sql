-- One row per pair of sibling itemsets that share enough baskets.
with shared as (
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
from shared
where count >= {{ query.min_count }}
