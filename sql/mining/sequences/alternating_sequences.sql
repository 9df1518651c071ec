-- One row: how many sequences alternate between the two most frequent items at least 2 * size times.
with events as (
    select lines.sequence, lines.event, min(coded.item) as item
    from {{ coded }} as coded
    join {{ lines }} as lines on coded.basket = lines.event
    where coded.item >= {{ second }}  -- items are numbered from the rarest
    group by all
),

runs as (
    select sequence
    from events
    qualify item is distinct from lag(item) over (partition by sequence order by event)
)

select count(*)
from (select sequence from runs group by sequence having count(*) >= 2 * {{ size }})
