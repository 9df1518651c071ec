-- One row per frequent itemset of {{ size }} items: a shorter one, plus the last item of its sibling.
with counts as (
    {{ counts }}
)

select
    {{ first_id - 1 }} + row_number() over (order by parent.id, sibling.item) as id,
    parent.id as parent,
    sibling.id as sibling,
    sibling.item,
    {{ size }} as size,
    counts.count,
    list_append(parent.items, sibling.item) as items
{% include "mining/patterns/frequent_siblings.sql" %}
{% if baskets.ancestor_pairs %}
anti join {{ baskets.ancestor_pairs }} as ancestor_pairs on ancestor_pairs.first = parent.item and ancestor_pairs.second = sibling.item
{% endif %}
