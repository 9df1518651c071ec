-- One row per period of a series, or of its horizon, for which some rows give regressors: its position, and their means.
-- These are the rows that leave the same keys open, and so they apply to every series that matches their other keys.
with periods as (
    select
        {% for key in keys %}
        {{ key }},
        {% endfor %}
        {% for expression in expressions %}
        avg(cast({{ expression }} as double)) as {{ ("mean_" ~ loop.index0) | name }},
        {% endfor %}
        step
    from {{ observations }}
    where {{ condition }}
    group by all
)

select
    cast(extents.first_position + extents.series * {{ horizon }} + periods.step - extents.first_step as bigint) as position,
    columns('^mean_')
from periods
join {{ extents }} as extents
    on periods.step between extents.first_step and extents.last_step + {{ horizon }}
    {% for key in keys %}
    and periods.{{ key }} is not distinct from extents.{{ key }}
    {% endfor %}
