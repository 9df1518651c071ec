-- One row per source: how much it has loaded, and when last.
select
    source,
    count(*) filter (status in ('loaded', 'overwritten')) as files,
    count(*) filter (status = 'unloaded') as unloaded,
    cast(coalesce(sum(rows_loaded) filter (status = 'loaded'), 0) as bigint) as rows,
    cast(coalesce(sum(rows_rejected) filter (status = 'loaded'), 0) as bigint) as rejected,
    arg_max(path, (coalesce(file_date, date '0001-01-01'), file_id)) filter (status = 'loaded') as latest_file,
    strftime(max(loaded_at) filter (status <> 'unloaded'), '%Y-%m-%dT%H:%M:%S+00:00') as last_loaded_at
from meta.files
where status <> 'excluded'
group by source
order by source
