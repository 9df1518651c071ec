-- One row per antecedent and number of events that may follow it: how many sequences have that many.
with ranges as (
    select pattern, occurrences.sequence, first_next, least(events.last_next, occurrences.window_end) as last_next
    from {{ occurrences }} as occurrences
    join {{ events }} as events using (event)
    where pattern in (select id from {{ level }} where is_antecedent)
),

by_sequence as (
    {% if bounded %}
    -- Ranges may overlap, so each counts from where the earlier ones end.
    select pattern, sum(greatest(0, last_next - greatest(first_next - 1, covered))) as open_events
    from (
        select
            *,
            max(last_next) over (
                partition by pattern, sequence order by first_next, last_next
                rows between unbounded preceding and 1 preceding
            ) as covered
        from ranges
    )
    {% else %}
    select pattern, max(last_next) - min(first_next) + 1 as open_events
    from ranges
    {% endif %}
    group by pattern, sequence
)

select pattern, open_events, count(*) as sequences
from by_sequence
where open_events > 0
group by pattern, open_events
