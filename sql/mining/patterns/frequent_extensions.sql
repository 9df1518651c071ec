-- One row per itemset and further item with which it stays frequent. A perfect extension is in all its baskets.
with counts as (
    {{ counts }}
)

select
    parent.id as parent,
    sibling.id as sibling,
    sibling.item,
    counts.count,
    counts.count = parent.count as is_perfect
{% include "mining/patterns/frequent_siblings.sql" %}
