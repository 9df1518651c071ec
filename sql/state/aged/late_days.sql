-- One row per new load with days of aged periods on which it does not just repeat rows that were counted:
-- all of that day's, or all that one load had.
-- Where an erasure may have changed a day's rows, only their figures are compared.
with counted as (
    select day, row_count, checksum, figures_checksum
    from meta.aged_days
    where source = {{ source }} and {{ repeatable }}
    union all
    select day, sum(row_count), sum(checksum), sum(figures_checksum)
    from meta.aged_days
    where source = {{ source }} and {{ repeatable }}
    group by day
)

select file_id, min(day), sum(row_count)
from {{ days }} as new
anti join counted
    on (new.day, new.row_count, new.figures_checksum) = (counted.day, counted.row_count, counted.figures_checksum)
    and (new.checksum = counted.checksum or new.day in ({{ erased_days }}))
group by file_id
order by file_id
