-- One row per itemset.
with names as (
    select members.id, list_sort(list(items.name)) as items
    from (select id, unnest(items) as item from {{ itemsets }}) as members
    join {{ baskets.items }} as items on items.id = members.item
    group by members.id
),

measured as (
    select
        itemsets.grp,
        names.items,
        size,
        count,
        count / baskets as support,
        {% if options.value %}
        value,
        {% endif %}
        array_to_string(names.items, ', ') as items_text
    from {{ itemsets }} as itemsets
    join names on names.id = itemsets.id
){% if top %},

ranked as (
    select *, row_number() over (partition by grp order by {{ rank_by }} desc, size, items_text) as rank
    from measured
){% endif +%}

select
    {% for column in options.by %}
    groups.by_{{ loop.index }} as {{ column | name }},
    {% endfor %}
    items, size, count, support, {% if options.value %}value, {% endif %}items_text
from {% if top %}ranked{% else %}measured{% endif %} as itemsets
{% if options.by %}
join {{ baskets.layout.groups }} as groups on groups.grp = itemsets.grp
{% endif %}
{% if top %}
where itemsets.rank <= {{ top }}
{% endif %}
order by {% if options.by %}itemsets.grp, {% endif %}{{ rank_by }} desc, size, items_text
