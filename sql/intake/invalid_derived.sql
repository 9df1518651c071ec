-- One row per row whose derived value does not fit its column's type.
with derived as (
    select {{ row_id }} as position, _file, {{ value }} as value
    from {{ rows }}
),

typed as (
    select *, try_cast(value as {{ column.sql_type }}) as typed
    from derived
    where value is not null
)

select position, _file, 'invalid derived', {{ name }}, value::varchar
from typed
where position not in (select position from {{ excluded }}) and (
    typed is null
    {% if column.scale is not none and not column.round %}
    or abs(try_cast(value as double) - typed::double) > greatest(1e-11, abs(typed::double) * 1e-15)
    {% elif column.type == "date" and not column.round %}
    or try_cast(value as timestamp) <> typed
    {% endif %}
)
