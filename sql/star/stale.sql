-- One row, with the latest time, if that is too long ago or there is none.
select max({{ column }}) as latest
from {{ rows }}
having latest is null
    or latest < {% if whole_days %}current_date{% else %}now(){% endif %} - cast({{ age }} as interval)
