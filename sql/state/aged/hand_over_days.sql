-- Gives a load's aged days to the new loads that have those days.
update meta.aged_days as aged
set file_id = new.file_id
from (select day, max(file_id) as file_id from {{ days }} group by day) as new
where aged.source = {{ source }} and aged.file_id = {{ file_id }} and aged.day = new.day
