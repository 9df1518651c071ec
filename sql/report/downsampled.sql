-- One row per point to draw. Min-max downsampling: the lowest, highest and first flagged point of each bucket.
with bucketed as (
    select *, ntile({{ buckets }}) over (partition by series order by {{ x_column }}) as bucket
    from {{ table }}
    where series in ({{ shown }})
)

select * exclude (bucket)
from bucketed
qualify row_number() over (partition by series, bucket order by {{ measure }}, {{ x_column }}) in (
    1, count(*) over (partition by series, bucket)
)
{% if flag %}
or {{ x_column }} = min({{ x_column }}) filter ({{ flag | name }}) over (partition by series, bucket)
{% endif %}
order by list_position([{{ shown }}], series), {{ x_column }}
