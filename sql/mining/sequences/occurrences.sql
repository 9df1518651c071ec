-- One row per candidate and event at which a match of it ends: a temporal join of its prefix's occurrences with its suffix's.
with candidates as (
    select id, prefix, {% if by_item %}codes[-1] // 2 as {% endif %}suffix, codes[-1] % 2 = 1 as same_step{% if earliest_only %}, last_step_grows{% endif +%}
    from {{ candidates }}
)

select candidates.id as pattern, suffixes.sequence, min(suffixes.event) as event, max(prefixes.window_end) as window_end
from candidates
join {{ next_step_ranges }} as prefixes on candidates.prefix = prefixes.pattern
join {{ suffix_occurrences }} as suffixes
    on candidates.suffix = suffixes.pattern and prefixes.sequence = suffixes.sequence
    and suffixes.event between prefixes.first_next and prefixes.last_next
    {% if bounded %}
    and suffixes.event // {{ block_size }} = prefixes.block
    {% endif %}
where not candidates.same_step
{% if earliest_only %}
-- Whatever follows a later match follows the earliest too. Later ones matter only to a step that gains an item.
group by candidates.id, suffixes.sequence, case when last_step_grows then suffixes.event end
{% else %}
group by candidates.id, suffixes.sequence, suffixes.event
{% endif %}
union all
select candidates.id, suffixes.sequence, suffixes.event, prefixes.window_end
from candidates
join {{ prefix_occurrences }} as prefixes on candidates.prefix = prefixes.pattern
join {{ suffix_occurrences }} as suffixes on candidates.suffix = suffixes.pattern and prefixes.event = suffixes.event
where candidates.same_step
