-- One row per itemset.
with named as (
{{ named }}
),

ranked as (
    select
        {% if top %}
        row_number() over (partition by grp order by {{ rank_by }} desc, size, named.text) as place,
        {% endif %}
        sets.grp,
        named.items,
        sets.size,
        sets.count,
        cast(sets.count as double) / sets.total as support,
        {% if options.value %}
        sets.value,
        {% endif %}
        named.text as items_text
    from {{ sets }} as sets
    join named on named.id = sets.id
)

select
    {% for column in options.by %}
    groups.by_{{ loop.index }} as {{ column | name }},
    {% endfor %}
    items, size, count, support, {% if options.value %}value, {% endif %}items_text
from ranked
{% if options.by %}
join {{ baskets.layout.groups }} as groups on groups.grp = ranked.grp
{% endif %}
{% if top %}
where ranked.place <= {{ top }}
{% endif %}
order by {% if options.by %}ranked.grp, {% endif %}{{ rank_by }} desc, size, items_text
