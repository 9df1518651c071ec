-- One row per source, column and reason for which rows were set aside, with an example.
select
    source,
    column_name,
    reason,
    count(*) as rows,
    min(concat(file, ', line ' || line, ': ' || value)) as example
from meta.rejects
group by all
order by rows desc, source, column_name, reason
limit 20
