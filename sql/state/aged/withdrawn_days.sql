-- One row per load that stops counting although it had aged rows, on days that no new load has.
select file_id, min(day), sum(row_count)
from meta.aged_days
anti join {{ days }} using (day)
where source = {{ source }} and file_id in ({{ files }})
group by file_id
order by file_id
