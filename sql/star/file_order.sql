-- One row per load that has not been undone, ranked: by the date in its name, then by path.
select
    file_id as _file,
    row_number() over (order by file_date nulls first, path, file_id) as _rank,
    status = 'loaded' as is_live,
    path as extract,
    file_date,
    coalesce(cast(file_date as timestamp), cast(timezone('UTC', loaded_at) as timestamp)) as dated
from meta.files
where status <> 'unloaded' and source in ({{ sources or none }})
