-- One row per group and column: what its scaling was fitted to.
select
    {% for key in keys %}
    fitted.{{ key }} as {{ by[loop.index0] | name }},
    {% endfor %}
    unnest([{{ columns }}]) as {{ labels.column_name }},
    unnest(fitted.count)::bigint as {{ labels["count"] }},
    {% for figure in (["mean", "deviation"] if zscore else ["low", "high"]) %}
    unnest(fitted.{{ figure | name }}) as {{ labels[figure] }},
    {% endfor %}
from {{ fitted }} as fitted
