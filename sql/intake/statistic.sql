-- One row per file: the value that fills a column's gaps there. A tie for the mode goes to the least.
with present as (
    select _file, {{ name | name }} as value
    from {{ rows }}
    where {{ name | name }} is not null and {{ row }} not in (select position from {{ aside }})
)

{% if column.statistic == "mode" %}
select _file, first(value order by count desc, value)
from (select _file, value, count(*) as count from present group by all)
{% elif column.statistic == "median" %}
select _file, cast((quantile_disc(value, 0.5) / 2 - quantile_disc(-value, 0.5) / 2) as {{ column.sql_type }})
from present
{% else %}
select _file, cast(avg(value{% if column.type == "double" %} order by value{% endif %}) as {{ column.sql_type }})
from present
{% endif %}
group by _file
