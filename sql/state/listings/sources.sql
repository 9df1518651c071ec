-- One row per source: what its loaded files brought.
select
    source,
    count(*) as files,
    sum(rows_read) as read,
    sum(rows_loaded) as loaded,
    sum(rows_collapsed) as collapsed,
    sum(rows_rejected) as rejected,
    strftime(max(loaded_at), '%Y-%m-%d %H:%M') as last_loaded
from meta.files
where status = 'loaded'
group by source
order by source
