-- One row: the lowest count such that the items which reach it hold at most a share of the lines.
select min(count)
from (select count, sum(count) over (order by count desc) as lines, sum(count) over () as all_lines from {{ items }}) as items
where lines <= {{ share }} * all_lines or count = (select max(count) from {{ items }})
