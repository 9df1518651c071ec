-- One row per item in a basket, repeats included. A row with a null item keeps its basket in the total.
{% set mixed = layout.sources | length > 1 %}
{% set has_lists = layout.sources | selectattr("is_list") | list %}
{% for source in layout.sources + ([none] if has_lists else []) %}
{% if not loop.first %}
union all
{% endif %}
select
    {% if layout.groups %}groups.grp{% else %}1{% endif %} as grp,
    {% if basket | length == 1 and not layout.groups %}
    {{ basket[0] | name("line") }} as basket,
    {% else %}
    row({{ basket | names("line") }}{% if layout.groups %}, groups.grp{% endif %}) as basket,
    {% endif %}
    {% if not source %}
    null as item,
    {% elif mixed %}
    cast({{ source.key }} as varchar) as item,
    {% else %}
    {{ source.key }} as item,
    {% endif %}
    cast({{ source.label if source else none }} as varchar) as label,
    {% if layout.options.value %}
    {{ layout.options.value | name("line") if source.has_value else 0 }} as value,
    {% endif %}
    {% if layout.family %}
    {{ layout.family | name("line") }} as family,
    {% endif %}
    {{ source.level if source else 0 }} as level
from {{ rows }} as line
{% if layout.groups %}
join {{ layout.groups }} as groups on true
    {% for column in layout.options.by %}
    and {{ column | name("line") }} is not distinct from groups.by_{{ loop.index }}
    {% endfor %}
{% endif %}
where {% for column in basket %}{% if not loop.first %} and {% endif %}{{ column | name("line") }} is not null{% endfor %}

{% endfor %}
