-- One row per range of events that may follow an occurrence. With no upper limit, one range per pattern and sequence.
{% if bounded %}
select
    pattern,
    occurrences.sequence,
    first_next,
    least(events.last_next, occurrences.window_end) as last_next,
    occurrences.window_end,
    -- A row for each block of events that the range touches, so that a join need not search the whole sequence.
    unnest(generate_series(
        first_next // {{ block_size }},
        least(events.last_next, occurrences.window_end) // {{ block_size }}
    )) as block
from {{ occurrences }} as occurrences
join {{ events }} as events using (event)
{% else %}
select
    pattern,
    occurrences.sequence,
    min(first_next) as first_next,
    max(last_next) as last_next,
    max(last_next) as window_end
from {{ occurrences }} as occurrences
join {{ events }} as events using (event)
group by all
{% endif %}
