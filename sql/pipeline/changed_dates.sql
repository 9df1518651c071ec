-- One row per table read and date of the result whose rows in that table have changed.
select reading, date
from (
    select reading, date, checksum from {{ after }}
    union all
    select reading, date, -checksum from {{ before }}
)
group by reading, date
having sum(checksum) <> 0
