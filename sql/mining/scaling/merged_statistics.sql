-- One row per group, old or new: for each column the stored statistics if it has any, or else the new ones.
{% from "mining/scaling/expressions.sql" import same_group %}
select
    {% for key in keys %}
    coalesce(previous.{{ key }}, latest.{{ key }}) as {{ key }},
    {% endfor %}
    {% for statistic in ["count", "low", "high", "mean", "deviation"] | names %}
    [
        if(previous.count[i] > 0 or latest.count is null, previous.{{ statistic }}[i], latest.{{ statistic }}[i])
        for i in range(1, {{ columns | length + 1 }})
    ] as {{ statistic }},
    {% endfor %}
from {{ previous }} as previous
full join {{ fitted }} as latest on {{ same_group(keys, "previous", "latest") }}
order by all
