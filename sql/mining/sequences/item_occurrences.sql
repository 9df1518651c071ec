-- One row per event and frequent item in it: the occurrences of the patterns of one item.
with occurrences as (
    select distinct coded.item as pattern, events.sequence, events.event, events.window_end
    from {{ coded }} as coded
    join {{ events }} as events on coded.basket = events.event
)

select *
from occurrences
where pattern in (select pattern from occurrences group by pattern having count(distinct sequence) >= {{ min_count }})
