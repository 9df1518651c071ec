-- A day of the wanted periods that is not among the wanted days, if there is one.
select "day()"
from (select {{ attributes }}, date as "day()" from core.dim_date)
where {{ is_wanted }} and "day()" >= {{ aged.first }} and "day()" not in ({{ days }})
limit 1
