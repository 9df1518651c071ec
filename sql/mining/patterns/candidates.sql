-- One row per pair of siblings whose union has no subset that is known to be infrequent.
with joined as (
    select a.id as parent, b.id as sibling, a.item as next_to_last, b.item as last, a.items
    from {{ level }} as a
    join {{ level }} as b on b.parent = a.parent and a.item < b.item
){% if query.roots is none and size > 3 %},

subsets as (
    {% for dropped in range(1, size - 1) %}
    {% if not loop.first %}
    union all
    {% endif %}
    select
        parent,
        sibling,
        [{% for place in range(1, size) if place != dropped %}items[{{ place }}], {% endfor %}last] as items
    from joined
    {% endfor %}
)

select parent, sibling
from subsets
semi join {{ level }} as frequent on frequent.items = subsets.items
group by parent, sibling
having count(*) = {{ size - 2 }}
{% else %}


select parent, sibling
from joined
{% if query.roots is none %}
semi join {{ pairs }} as pairs on pairs.parent = joined.next_to_last and pairs.item = joined.last
{% endif %}
{% endif %}
