-- One row per pair of items that share enough baskets.
{% if ordered %}
-- Pairs are grouped by their index in a triangular matrix, which DuckDB can count in an array, without hashing.
with second_items as (
    select basket, item, cast(item as bigint) * (item - 1) // 2 as row_start
    from {{ basket_items }}
),

counted as (
    select b.row_start + a.item as pair_index, count(*) as count
    from {{ basket_items }} as a
    join second_items as b on a.basket = b.basket and a.item < b.item
    {% if search.last_required_item is not none %}
    where a.item <= {{ search.last_required_item }}
    {% endif %}
    group by b.row_start + a.item
    having count(*) >= {{ min_count }}
),

decoded as (
    select *, cast(floor((1 + sqrt(8e0 * pair_index - 7)) / 2) as bigint) as sibling
    from counted
)

select pair_index - sibling * (sibling - 1) // 2 as parent, sibling, count
from decoded
{% else %}
select a.item as parent, b.item as sibling, count(*) as count
from {{ basket_items }} as a
join {{ basket_items }} as b on a.basket = b.basket and a.item <> b.item
{% if search.last_required_item is not none %}
where a.item <= {{ search.last_required_item }}
{% endif %}
group by a.item, b.item
having count(*) >= {{ min_count }}
{% endif %}
