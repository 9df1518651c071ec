-- The days from one day until a period begins or the calendar ends. None, if a period begins on that day.
select coalesce(min(first_day) filter (first_day >= {{ day }}), max(last_day) + 1) - {{ day }}
from (select min(date) as first_day, max(date) as last_day from core.dim_date group by {{ period | names }})
