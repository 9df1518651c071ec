-- One row per pair of items that share enough baskets, short and long together.
with in_short as (
{{ counts }}
),

hopeful as (
    select parent, sibling, count
    from in_short
    {% if alone %}
    union all
    select parent, sibling, 0
    from {{ alone }} as alone
    anti join in_short using (parent, sibling)
    {% endif %}
),

summed as (
    select parent, sibling, count + coalesce({% include "mining/patterns/shared_long.sql" %}, 0) as count
    from hopeful
    left join {{ long }} as a on a.item = hopeful.parent
    left join {{ long }} as b on b.item = hopeful.sibling
)

select *
from summed
where count >= {{ query.min_count }}
