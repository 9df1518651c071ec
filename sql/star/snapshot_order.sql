-- One row per run in which a transform's rows were taken, in the shape of file_order.
select
    -run_id as _file,
    run_id as _rank,
    true as is_live,
    '' as extract,
    cast(null as date) as file_date,
    cast(timezone('UTC', started_at) as timestamp) as dated
from meta.runs
where -run_id in (select _file from {{ rows }})
