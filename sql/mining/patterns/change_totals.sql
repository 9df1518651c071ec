-- One row: how many baskets are new, and the highest count in the changed baskets of an item that has no number.
with unnumbered_items as (
    select count(*) as added_count
    from {{ changes }} as changes
    anti join {{ items }} as items on items.item = changes.item
    where item is not null{% if excluded %} and cast(item as varchar) not in ({{ excluded }}){% endif %}
    group by item
)

select
    count(distinct basket) - count(distinct case when was_counted then basket end),
    (select coalesce(max(added_count), 0) from unnumbered_items)
from {{ changes }}
