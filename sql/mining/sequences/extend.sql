-- One row per candidate and event at which a match of it ends: a temporal join of its prefix's occurrences with its suffix's.
with tries as (
    select id, prefix, {% if by_item %}codes[-1] // 2 as {% endif %}suffix, codes[-1] % 2 = 1 as joined
    from {{ candidates }}
)

select tries.id as pattern, tails.sequence, tails.event, max(heads.reach) as reach
from tries
join {{ openings }} as heads on tries.prefix = heads.pattern
join {{ tails }} as tails
    on tries.suffix = tails.pattern and heads.sequence = tails.sequence
    and tails.event between heads.first_next and heads.last_next
    {% if bounded %}
    and tails.event // {{ width }} = heads.block
    {% endif %}
where not tries.joined
group by all
union all
select tries.id, tails.sequence, tails.event, heads.reach
from tries
join {{ heads }} as heads on tries.prefix = heads.pattern
join {{ tails }} as tails on tries.suffix = tails.pattern and heads.event = tails.event
where tries.joined
