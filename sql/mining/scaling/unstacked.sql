-- One row per group, in order: the figures of its stacked columns, as lists by column.
with figures as (
    {{ figures }}
)

select
    {% for key in keys %}
    {{ key }},
    {% endfor %}
    {% for figure in ["count", "low", "high", "mean", "deviation"] | names %}
    list(figures.{{ figure }}[1] order by {{ place }}) as {{ figure }},
    {% endfor %}
from figures
{% if keys %}
group by {{ keys }}
order by {{ keys }}
{% endif %}
