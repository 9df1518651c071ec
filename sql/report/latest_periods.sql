-- One row per series and period, for the last few periods of some series.
select *
from {{ table }}
where series in ({{ shown }})
qualify row_number() over (partition by series order by time desc) <= {{ periods }}
