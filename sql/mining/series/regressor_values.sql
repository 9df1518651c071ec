-- One row per period for which a series has regressors, with the mean of each over the period's rows.
-- Rows with no value and no keys are for every series, and have the series -1.
with periods as (
    select
        {% for key in keys %}
        {{ key }},
        {% endfor %}
        {% if keys %}value is null{% for key in keys %} and {{ key }} is null{% endfor %}{% else %}false{% endif %} as is_shared,
        step,
        {% for expression in expressions %}
        avg(cast({{ expression }} as double)) as {{ ("mean_" ~ loop.index0) | name }},
        {% endfor %}
    from {{ observations }}
    group by all
)

select
    case when is_shared then -1 else extents.series end as series,
    step,
    columns('^mean_')
from periods
left join {{ extents }} as extents
    on true
    {% for key in keys %}
    and periods.{{ key }} is not distinct from extents.{{ key }}
    {% endfor %}
where is_shared or extents.series is not null
