-- One row per {% if distinct %}basket and item in it{% else %}line of a numbered item{% endif %}, with the item as its number.
select {% if distinct %}distinct {% endif %}{% if baskets.numbers %}numbers.number as basket{% else %}lines.basket{% endif %}, items.id as item{% if baskets.layout.options.value and not distinct %}, lines.value{% endif %}
from {{ baskets.lines }} as lines
join {{ baskets.items }} as items on items.item = lines.item{% if baskets.layout.groups %} and items.grp = lines.grp{% endif %}
{% if baskets.numbers %}
join {{ baskets.numbers }} as numbers on numbers.basket = lines.basket
{% endif %}
