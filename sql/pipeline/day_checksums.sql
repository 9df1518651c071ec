-- One row per load and day among some rows.
select
    _file as file_id,
    cast({{ time }} as date) as day,
    count(*) as row_count,
    sum(hash({{ columns | names }})) as checksum,
    sum(hash({{ figures | names }})) as figures_checksum
from {{ rows }}
where {{ condition }}
group by 1, 2
