-- One row per frequent item, and whether the search starts from it.
select id, item, count, items, {% if search.last_required_item is none %}true{% else %}item <= {{ search.last_required_item }}{% endif %} as is_extended
from {{ frequent_items }}
