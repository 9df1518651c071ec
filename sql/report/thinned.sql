-- One row per point to draw. Of a long series, only the lowest and the highest of each stretch, so that peaks survive.
with stretches as (
    select *, ntile({{ buckets }}) over (partition by series order by {{ along }}) as stretch
    from {{ table }}
    where series in ({{ shown }})
)

select * exclude (stretch)
from stretches
qualify row_number() over (partition by series, stretch order by {{ measure }}, {{ along }}) in (
    1, count(*) over (partition by series, stretch)
)
order by list_position([{{ shown }}], series), {{ along }}
