-- One row per row that was set aside, those of the latest load first.
select * exclude (file_id)
from meta.rejects
order by file_id desc, line
