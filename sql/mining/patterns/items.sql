-- One row per item that has enough lines to be frequent. Rare items come first, which keeps searches narrow.
with seen as (
    select
        {% if layout.groups %}grp{% else %}1 as grp{% endif %},
        item,
        {% if layout.has_labels %}
        min(label) as label,
        coalesce(min(label), cast(item as varchar)) as name,
        {% else %}
        item as name,
        {% endif %}
        {% if layout.family %}
        min(family) as family,
        {% endif %}
        {% if layout.levels %}max(level){% else %}0{% endif %} as level,
        count(*) as lines
    from {{ lines }}
    where item is not null
    group by {% if layout.groups %}grp, {% endif %}item
    having count(*) >= {{ least }}
),

kept as (
    select *, {{ wanted }} as wanted
    from seen
    where not {{ excluded }}
)

select cast(row_number() over (order by wanted desc, lines, grp, item) as integer) as id, *
from kept
