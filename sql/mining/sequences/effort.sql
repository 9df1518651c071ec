-- One row: how many events may follow one on average, and about how many joined rows it takes to count all pairs, and one candidate.
with spans as (
    select count(*) as events, cast(coalesce(avg(least(last_next, reach) - event), 0) as bigint) + 1 as width
    from {{ events }}
),

by_item as (
    select sum(occurrences) as occurrences, max(occurrences) as commonest
    from (select count(*) as occurrences from {{ singles }} group by pattern)
)

select
    width,
    {% if bounded %}
    coalesce(occurrences * width * (occurrences / events), 0) as pairs,
    coalesce(commonest * (1 + width * commonest / events), 0) as candidate
    {% else %}
    (select coalesce(sum(items * items), 0) from (select count(distinct pattern) as items from {{ singles }} group by sequence)) as pairs,
    coalesce(commonest, 0) as candidate
    {% endif %}
from spans, by_item
