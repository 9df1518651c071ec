-- One row per group, old or new: the stored figures of each column that has any, else the new ones.
select
    {% for key in keys %}
    coalesce(earlier.{{ key }}, latest.{{ key }}) as {{ key }},
    {% endfor %}
    {% for figure in ["count", "low", "high", "mean", "deviation"] | names %}
    [
        if(earlier.count[place] > 0 or latest.count is null, earlier.{{ figure }}[place], latest.{{ figure }}[place])
        for place in range(1, {{ columns | length + 1 }})
    ] as {{ figure }},
    {% endfor %}
from {{ previous }} as earlier
full join {{ fitted }} as latest
    on true{% for key in keys %} and earlier.{{ key }} is not distinct from latest.{{ key }}{% endfor %}

order by all
