-- One row per frequent item, and whether the search starts from it.
select id, item, count, items, {% if query.roots is none %}true{% else %}item <= {{ query.roots }}{% endif %} as grows
from {{ singles }}
