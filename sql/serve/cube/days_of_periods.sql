-- One row per day of some periods.
{% from "star/macros.sql" import same %}
select calendar.date_key
from core.dim_date as calendar
semi join {{ periods }} as period on {{ same("period", period | list, "calendar", period.values() | list) }}
