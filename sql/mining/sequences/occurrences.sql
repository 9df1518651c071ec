-- One row per candidate and event at which a match of it ends: a temporal join of its prefix's occurrences with its suffix's.
with candidates as (
    select id, prefix, {% if by_item %}codes[-1] // 2 as {% endif %}suffix, codes[-1] % 2 = 1 as same_step
    from {{ candidates }}
)

select candidates.id as pattern, suffixes.sequence, suffixes.event, max(prefixes.window_end) as window_end
from candidates
join {{ next_step_ranges }} as prefixes on candidates.prefix = prefixes.pattern
join {{ suffix_occurrences }} as suffixes
    on candidates.suffix = suffixes.pattern and prefixes.sequence = suffixes.sequence
    and suffixes.event between prefixes.first_next and prefixes.last_next
    {% if bounded %}
    and suffixes.event // {{ block_size }} = prefixes.block
    {% endif %}
where not candidates.same_step
group by all
union all
select candidates.id, suffixes.sequence, suffixes.event, prefixes.window_end
from candidates
join {{ prefix_occurrences }} as prefixes on candidates.prefix = prefixes.pattern
join {{ suffix_occurrences }} as suffixes on candidates.suffix = suffixes.pattern and prefixes.event = suffixes.event
where candidates.same_step
