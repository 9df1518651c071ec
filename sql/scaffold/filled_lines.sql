-- One row per line, with the fields that the export gives only on the first line of its order.
select * replace (
    {% for field in fields %}
    coalesce({{ field }}, max({{ field }}) over same_order) as {{ field }}{% if not loop.last %},{% endif +%}
    {% endfor %}
)
from {{ rows }}
window same_order as (partition by {{ order }})
