-- One row: a value that a column had, and has no more.
select cast({{ column }} as varchar)
from (select {{ column }} from {{ before }} except all select {{ converted }} from {{ after }})
where {{ column }} is not null
order by all
limit 1
