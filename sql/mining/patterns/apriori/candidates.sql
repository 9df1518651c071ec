-- One row per union of two frequent itemsets that differ only in their last item, if its other subsets are frequent too.
{% set where = where_clause() %}
{% set prefix = range(1, size - 1) %}
select {% for i in range(1, size) %}a.item_{{ i }}, {% endfor %}b.item_{{ size - 1 }} as item_{{ size }}
from {{ shorter }} as a
join {{ shorter }} as b on {% for i in prefix %}b.item_{{ i }} = a.item_{{ i }} and {% endfor %}b.item_{{ size - 1 }} > a.item_{{ size - 1 }}
{# With required items, the subset without the first item may never have been counted. #}
{% for left_out in prefix if left_out > 1 or search.last_required_item is none %}
{{ where() }} ({% for i in range(1, size) if i != left_out %}a.item_{{ i }}, {% endfor %}b.item_{{ size - 1 }}) in (select {{ columns[:-1] }} from {{ shorter }})
{% endfor %}
{% if baskets.ancestor_pairs %}
{{ where() }} (a.item_{{ size - 1 }}, b.item_{{ size - 1 }}) not in (select first, second from {{ baskets.ancestor_pairs }})
{% endif %}
