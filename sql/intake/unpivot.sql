-- One row per cell that is not empty in the columns to unpivot: its row's other fields, its header and its text.
with fields as (
{{ fields }}
),

cells as (
    select
        *,
        unnest([{{ headers.values() }}]) as header,
        unnest([{% for position in headers %}f{{ position }}::varchar{% if not loop.last %}, {% endif %}{% endfor %}]) as cell
    from fields
)

select
    {% for position in kept %}
    f{{ position }}::varchar as f{{ loop.index0 }},
    {% endfor %}
    header as f{{ kept | length }},
    cell as f{{ kept | length + 1 }},
    _file,
    _position
from cells
where trim(cell) <> ''
