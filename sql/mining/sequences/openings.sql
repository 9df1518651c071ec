-- One row per run of events that may follow an occurrence. With no upper limits, a sequence's first occurrence opens them all.
{% if bounded %}
select
    pattern,
    occurrences.sequence,
    first_next,
    least(events.last_next, occurrences.reach) as last_next,
    occurrences.reach,
    -- A row for each block of events that the run touches, so that a join need not search the whole sequence.
    unnest(generate_series(first_next // {{ width }}, least(events.last_next, occurrences.reach) // {{ width }})) as block
from {{ occurrences }} as occurrences
join {{ events }} as events using (event)
{% else %}
select pattern, occurrences.sequence, min(first_next) as first_next, max(last_next) as last_next, max(last_next) as reach
from {{ occurrences }} as occurrences
join {{ events }} as events using (event)
group by all
{% endif %}
