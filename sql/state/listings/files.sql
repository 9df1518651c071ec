-- One row per load of a file, the latest first.
select
    path as file,
    source,
    status,
    rows_read as read,
    rows_loaded as loaded,
    rows_collapsed as collapsed,
    rows_rejected as rejected,
    strftime(loaded_at, '%Y-%m-%d %H:%M') as loaded_at
from meta.files
order by file_id desc
