-- One row per source, column and reason for which rows were set aside.
select source, column_name, reason, count(*) as rows, min(value) as example
from meta.rejects
group by all
order by rows desc, source, column_name, reason
