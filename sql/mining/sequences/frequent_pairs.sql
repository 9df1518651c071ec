-- One row per frequent pattern of two items, counted directly, since every pair of items would be a candidate.
with second_items as (
    {% if bounded %}
    select pattern, sequence, event from {{ item_occurrences }}
    {% else %}
    select pattern, sequence, max(event) as event from {{ item_occurrences }} group by all
    {% endif %}
),

pairs as (
    select
        a.pattern as prefix, b.pattern as suffix, 0 as same_step,
        count({% if bounded %}distinct {% endif %}a.sequence) as count
    from {{ next_step_ranges }} as a
    join second_items as b on a.sequence = b.sequence and b.event between a.first_next and a.last_next
    {% if bounded %}
        and b.event // {{ block_size }} = a.block
    {% endif %}
    group by all
    union all
    select a.pattern, b.pattern, 1, count(distinct a.sequence)
    from {{ item_occurrences }} as a
    join {{ item_occurrences }} as b on a.event = b.event and a.pattern < b.pattern
    group by all
)

select row_number() over () as id, cast([2 * prefix, 2 * suffix + same_step] as integer[]) as codes, prefix, suffix, count
from pairs
where count >= {{ min_count }}
