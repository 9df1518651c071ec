-- One row: how many baskets have fewer lines afterwards than some file gave them.
{% set id = basket | name %}
select count(*)
from (select {{ id }} as basket, count(*) as lines from {{ before }} group by {{ id }}, _file) as earlier
left join (select {{ id }} as basket, count(*) as lines from {{ after }} group by {{ id }}) as later using (basket)
where coalesce(later.lines, 0) < earlier.lines
