-- One row: how many baskets are new, and the most baskets that an item without a number has gained.
with strangers as (
    select count(*) as gained
    from {{ changes }} as changes
    anti join {{ items }} as items on items.item = changes.item
    where item is not null{% if ignored %} and cast(item as varchar) not in ({{ ignored }}){% endif %}

    group by item
)

select
    count(distinct basket) - count(distinct case when was_there then basket end),
    (select coalesce(max(gained), 0) from strangers)
from {{ changes }}
