-- One row per line of a numbered item.
select
    {% if baskets.numbers %}numbers.number{% else %}lines.basket{% endif %} as basket,
    {% if baskets.layout.options.value %}
    lines.value,
    {% endif %}
    items.id as item
from {{ baskets.lines }} as lines
join {{ baskets.items }} as items on items.item = lines.item{% if baskets.layout.groups %} and items.grp = lines.grp{% endif %}

{% if baskets.numbers %}
join {{ baskets.numbers }} as numbers on numbers.basket = lines.basket
{% endif %}
