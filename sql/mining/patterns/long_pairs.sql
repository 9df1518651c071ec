-- One row per pair of items that enough long baskets hold.
with common as (
    select *
    from {{ long }}
    where baskets >= {{ query.min_count }}
)

select a.item as parent, b.item as sibling
from common as a
join common as b on a.item {% if ordered %}<{% else %}<>{% endif %} b.item
where {% include "mining/patterns/shared_long.sql" %} >= {{ query.min_count }}
{% if query.roots is not none %}
and a.item <= {{ query.roots }}
{% endif %}
limit {{ most }}
