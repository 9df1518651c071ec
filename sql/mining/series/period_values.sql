-- One row per period of a series that has a value, with its position when all series are concatenated.
with periods as (
    {% if aggregate %}
    select {{ keys + ["step" | name] }}, {{ aggregate | name }}(value) as value
    from {{ observations }}
    where value is not null
    group by all
    {% else %}
    select * from {{ observations }} where value is not null
    {% endif %}
)

{% if keys %}
select
    periods.step - extents.first_step + cast(extents.first_position as bigint) as position,
    cast(periods.value as double) as value
from periods
join {{ extents }} as extents
    {% for key in keys %}
    {%+ if loop.first %}on{% else %}and{% endif %} periods.{{ key }} is not distinct from extents.{{ key }}
    {% endfor %}
{% else %}
select step - {{ first_step }} as position, cast(value as double) as value
from periods
{% endif %}
