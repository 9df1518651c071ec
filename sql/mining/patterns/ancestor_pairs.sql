-- One row per item and ancestor or attribute of it. No itemset may contain both.
with ancestors as (
    {% for level in range(1, depth) %}
    {% if not loop.first %}
    union all
    {% endif %}
    select id, grp, array_to_string(string_split(item, chr({{ separator }}))[1:{{ level }}], chr({{ separator }})) as item
    from {{ items }}
    where level > {{ level }}
    {% endfor %}
    {% if attributes %}
    {% if depth > 1 %}
    union all
    {% endif %}
    select items.id, items.grp, attributes.value as item
    from {{ items }} as items
    join {{ attributes }} as attributes on attributes.owner = items.item
    {% endif %}
)

select distinct least(ancestors.id, items.id) as first, greatest(ancestors.id, items.id) as second
from ancestors
join {{ items }} as items on items.grp = ancestors.grp and items.item = ancestors.item
