-- One row per column and bin that holds any of its values.
with cells as not materialized (
    {% for column in columns %}
    {% if not loop.first %}
    union all
    {% endif %}
    select {{ loop.index }} as ordinal, cast({{ column | name }} as double) as value from {{ table }}
    {% endfor %}
),

extents as (
    select ordinal, min(value) as low, coalesce(nullif(max(value) - min(value), 0), 1) / {{ bins }} as width
    from cells
    where isfinite(value)
    group by ordinal
)

select
    [{{ columns }}][ordinal] as column_name,
    low + width * least(floor((value - low) / width), {{ bins - 1 }}) as start,
    width,
    count(*) as count
from cells
join extents using (ordinal)
where isfinite(value)
group by ordinal, start, width
order by ordinal, start
