-- One row per pair of items that share enough baskets.
{% if ordered %}
-- A pair is counted under its place in a triangle, which is half the size of a square.
with seconds as (
    select basket, item, cast(item as bigint) * (item - 1) // 2 as row_start
    from {{ contents }}
),

counted as (
    select b.row_start + a.item as place, count(*) as count
    from {{ contents }} as a
    join seconds as b on a.basket = b.basket and a.item < b.item
    {% if query.roots is not none %}
    where a.item <= {{ query.roots }}
    {% endif %}
    group by b.row_start + a.item
    having count(*) >= {{ least }}
),

placed as (
    select *, cast(floor((1 + sqrt(8e0 * place - 7)) / 2) as bigint) as sibling
    from counted
)

select place - sibling * (sibling - 1) // 2 as parent, sibling, count
from placed
{% else %}
select a.item as parent, b.item as sibling, count(*) as count
from {{ contents }} as a
join {{ contents }} as b on a.basket = b.basket and a.item <> b.item
{% if query.roots is not none %}
where a.item <= {{ query.roots }}
{% endif %}
group by a.item, b.item
having count(*) >= {{ least }}
{% endif %}
