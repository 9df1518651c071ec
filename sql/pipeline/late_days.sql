-- One row per new load with days of aged periods on which it does not just repeat rows that were counted:
-- all of that day's, or all that one load had.
with counted as (
    select day, row_count, checksum from meta.aged_days where source = {{ source }}
    union all
    select day, sum(row_count), sum(checksum) from meta.aged_days where source = {{ source }} group by day
)

select file_id, min(day), sum(row_count)
from {{ days }}
anti join counted using (day, row_count, checksum)
group by file_id
order by file_id
