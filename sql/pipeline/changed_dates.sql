-- One row per table read and date of the result whose rows in that table have changed.
select reading, date - date '1970-01-01' as days  -- Python has no dates past the year 9999
from (
    select reading, date, checksum from {{ after }}
    union all
    select reading, date, -checksum from {{ before }}
)
group by reading, date
having sum(checksum) <> 0
