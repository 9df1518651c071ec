-- One row per input row, with its sequence and its event numbered from 1. Gaps are measured on order_value.
with renamed as (
    select
        {% for column in options.sequence %}
        input.{{ column | name }} as {{ keys[loop.index0] }},
        {% endfor %}
        input.{{ options.order | name }} as position,
        input.{{ options.item | name }} as item,
        {{ options.label | name("input") if options.label else none }} as label
    from {{ rows }} as input
)

select
    dense_rank() over (order by {{ keys }}) as sequence,
    dense_rank() over (order by {{ keys }}, position) as event,
    {% if scale == "time" %}
    epoch_us(position) as order_value,
    {% elif scale == "number" %}
    cast(position as decimal(38, 12)) as order_value,
    {% else %}
    0 as order_value,
    {% endif %}
    item,
    label
from renamed
where position is not null
{% for key in keys %}
    and {{ key }} is not null
{% endfor %}
