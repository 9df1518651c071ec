-- One row per input row, and whether its basket is held out: whether any row of that basket meets the condition.
select
    {{ columns }},
    {% if basket %}
    max(case when {{ condition }} then 1 else 0 end) over (partition by {{ basket }}) = 1 as {{ flag }}
    {% else %}
    case when {{ condition }} then true else false end as {{ flag }}
    {% endif %}
from {{ rows }}
