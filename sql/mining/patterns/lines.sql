-- One row per item in a basket, repeats included. A row with a null item keeps its basket in the total.
{% set has_lists = layout.sources | selectattr("is_list") | list %}
{% for source in layout.sources + ([none] if has_lists else []) %}
{% if not loop.first %}
union all
{% endif %}
select
    {% if layout.groups %}
    groups.grp,
    {% endif %}
    {% if basket | length == 1 and not layout.groups %}
    {{ basket[0] | name("line") }} as basket,
    {% else %}
    row({{ basket | names("line") }}{% if layout.groups %}, groups.grp{% endif %}) as basket,
    {% endif %}
    {% if layout.has_labels %}
    cast({{ source.label if source else none }} as varchar) as label,
    {% endif %}
    {% if layout.options.value %}
    {{ layout.options.value | name("line") if source.has_value else 0 }} as value,
    {% endif %}
    {% if layout.family %}
    {{ layout.family | name("line") }} as family,
    {% endif %}
    {% if layout.levels %}
    {{ source.level if source else 0 }} as level,
    {% endif %}
    {% if not source %}
    null as item
    {% elif layout.sources | length > 1 %}
    cast({{ source.key }} as varchar) as item
    {% else %}
    {{ source.key }} as item
    {% endif %}
from {{ rows }} as line
{% for column in layout.options.by %}
{% if loop.first %}join {{ layout.groups }} as groups on{% else %}    and{% endif %} {{ column | name("line") }} is not distinct from groups.by_{{ loop.index }}
{% endfor %}
where {% for column in basket %}{% if not loop.first %} and {% endif %}{{ column | name("line") }} is not null{% endfor %}
{% endfor %}
