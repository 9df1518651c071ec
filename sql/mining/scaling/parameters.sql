-- One row per group and column: what its scaling was fitted to.
select
    {% for key in keys %}
    fitted.{{ key }} as {{ by[loop.index0] | name }},
    {% endfor %}
    unnest([{{ columns }}]) as {{ labels.column_name }},
    unnest(fitted.count)::bigint as {{ labels["count"] }},
    {% for statistic in (["mean", "deviation"] if zscore else ["low", "high"]) %}
    unnest(fitted.{{ statistic | name }}) as {{ labels[statistic] }},
    {% endfor %}
from {{ fitted }} as fitted
