-- One row per item, frequent or not, the best seller first.
select
    {% for column in layout.options.by %}
    groups.by_{{ loop.index }} as {{ column | name }},
    {% endfor %}
    items.name as item,
    items.item_key,
    items.label as item_label,
    items.count,
    items.count / items.baskets as support,
    case when items.is_offered then row_number() over (partition by items.grp order by items.is_offered desc, items.count desc, items.name) end as sales_rank
from {{ items }} as items
{% if layout.groups %}
join {{ layout.groups }} as groups on groups.grp = items.grp
{% endif %}
order by items.grp, items.count desc, items.name
