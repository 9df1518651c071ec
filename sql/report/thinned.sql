-- One row per point to draw. Of a long series: the lowest, the highest and the first flagged of each stretch.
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
{% if flag %}
or {{ along }} = min({{ along }}) filter ({{ flag | name }}) over (partition by series, stretch)
{% endif %}
order by list_position([{{ shown }}], series), {{ along }}
