-- One row per stratum and slot, with the last row that drew it. Slot 0 only counts the rows that drew none.
with items as (
    select
        {{ item }} as item,
        {'all': true{% for column in by %}, {{ "key_" ~ loop.index }}: source.{{ column | name }}{% endfor %}} as stratum
    from {{ rows }} as source
),

numbered as (
    select
        item,
        items.stratum,
        row_number() over ({% if by %}partition by items.stratum {% endif %}{% if not in_table_order %}order by hash(item){% endif %})
            {%- if previous %} + coalesce(seen.number, 0){% endif %} as number
    from items
    {% if previous %}
    left join (select stratum, max(number) as number from {{ previous }} group by stratum) as seen
        on items.stratum is not distinct from seen.stratum
    {% endif %}
),

drawn as (
    select *, if(number <= {{ size }}, number, ({{ draw }})::bigint) as draw
    from numbered
),

candidates as (
    select stratum, if(draw <= {{ size }}, draw, 0) as slot, number, item
    from drawn
    {% if previous %}
    union all
    select stratum, slot, number, item from {{ previous }}
    {% endif %}
)

select stratum, slot, max(number) as number, arg_max(item, number) filter (slot > 0) as item
from candidates
group by stratum, slot
