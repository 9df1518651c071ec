-- One row: the average number of events that may follow one, and the estimated joined rows for all pairs and for one candidate.
with spans as (
    select count(*) as events, cast(coalesce(avg(least(last_next, window_end) - event), 0) as bigint) + 1 as block_size
    from {{ events }}
),

by_item as (
    select sum(occurrences) as occurrences, max(occurrences) as max_occurrences
    from (select count(*) as occurrences from {{ item_occurrences }} group by pattern)
)

select
    block_size,
    {% if bounded %}
    coalesce(occurrences * block_size * (occurrences / events), 0) as pair_cost,
    coalesce(max_occurrences * (1 + block_size * max_occurrences / events), 0) as candidate_cost
    {% else %}
    (
        select coalesce(sum(items * items), 0)
        from (select count(distinct pattern) as items from {{ item_occurrences }} group by sequence)
    ) as pair_cost,
    coalesce(max_occurrences, 0) as candidate_cost
    {% endif %}
from spans, by_item
