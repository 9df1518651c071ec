-- One row per day, with the number of its fiscal period.
-- Where years begin in mid-week, the week that two of them share stays whole, or it would look like two dips.
select
    date as "date()",
    {% if grain == "fiscal_week" %}
    (date - min(date) filter (fiscal_week = 2) over () + 7000) // 7 as "step()"
    {% else %}
    dense_rank() over (order by fiscal_year, {{ grain | name }}) as "step()"
    {% endif %}
from (
{{ days }}
)
