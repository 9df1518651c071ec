-- One row per item, with its name: its label, followed by its key if another item has the same label.
select
    * exclude (text),
    case
        when min(item) over (partition by text) = max(item) over (partition by text) then text
        else text || ' (' || cast(item as varchar) || ')'
    end as name
from (
    select
        {% if layout.groups %}grp{% else %}1 as grp{% endif %},
        item,
        min(label) as label,
        coalesce(min(label), cast(item as varchar)) as text,
        {% if layout.family %}
        min(family) as family,
        {% endif %}
        {% if layout.levels %}max(level){% else %}0{% endif %} as level,
        count(*) as lines
    from {{ lines }}
    where item is not null
    group by {% if layout.groups %}grp, {% endif %}item
) as labelled
