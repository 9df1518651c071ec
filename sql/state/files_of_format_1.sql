-- One row per load of a format 1 file, with the columns of format 2.
select
    *,
    row_number() over (
        partition by source
        order by
            -- A dimension's history went by the date in the name, or else by the time of the load.
            case
                when source in ({{ sources_with_history or none }})
                then coalesce(cast(file_date as timestamp), cast(timezone('UTC', loaded_at) as timestamp))
            end,
            file_date nulls first, path, file_id
    ) as position,
    -- No two loads arrive together, so their order is never in doubt. Later runs count from 1.
    row_number() over (order by file_date nulls first, path, file_id) - count(*) over () as arrival,
    cast(null as bigint) as modified_ns,
    case
        when status = 'overwritten' then lead(file_id) over (partition by source, path, status = 'unloaded' order by file_id)
    end as replaced_by
from meta.files
