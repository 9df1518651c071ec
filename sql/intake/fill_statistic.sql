-- One row per file: the mean, median or mode that fills a column's NULLs there. The smallest mode wins a tie.
with non_null_values as (
    select _file, {{ name | name }} as value
    from {{ rows }}
    where {{ name | name }} is not null and {{ row_id }} not in (select position from {{ excluded }})
)

{% if column.statistic == "mode" %}
select _file, first(value order by count desc, value)
from (select _file, value, count(*) as count from non_null_values group by all)
{% elif column.statistic == "median" %}
select _file, cast((quantile_disc(value, 0.5) / 2 - quantile_disc(-value, 0.5) / 2) as {{ column.sql_type }})
from non_null_values
{% else %}
select _file, cast(avg(value{% if column.type == "double" %} order by value{% endif %}) as {{ column.sql_type }})
from non_null_values
{% endif %}
group by _file
