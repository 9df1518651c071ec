-- One row per candidate whose {{ size }} items are together in enough baskets.
{# Semi joins keep the planner from joining the lines to each other first, which lists every subset of every basket. #}
select {{ columns }}, count(*) as count
from {{ candidates }}
{% for column in columns %}
{% if not loop.first %}semi {% endif %}join {{ baskets.basket_items }} as line_{{ loop.index }} on line_{{ loop.index }}.item = {{ column }}{% if not loop.first %} and line_{{ loop.index }}.basket = line_1.basket{% endif %}
{% endfor %}
group by {{ columns }}
{% with first_item = columns[0] %}
{% include "mining/patterns/apriori/is_frequent.sql" %}
{% endwith %}
