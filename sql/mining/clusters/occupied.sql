-- One row per cell that holds rows.
{% from "mining/clusters/expressions.sql" import cell %}
select cell, count(*) as count
from (select {{ cell(axes, size) }} as cell from {{ table }} as source)
where cell is not null
group by cell
order by cell
