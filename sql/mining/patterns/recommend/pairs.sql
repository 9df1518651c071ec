-- One row per item and each of the others whose baskets with it most exceed what chance would give.
with lines as (
    select basket, item
    from {{ basket_items }}
    where item in (select id from {{ items }} where count >= {{ min_item_count }})
),

counted as (
    select a.item as first, b.item as second, count(*) as count
    from lines as a
    join lines as b on b.basket = a.basket and b.item > a.item
    group by a.item, b.item
    having count(*) >= {{ min_count }}
),

measured as (
    select
        a.grp,
        a.name as item,
        b.name as other_item,
        pairs.count,
        pairs.count / a.baskets as support,
        pairs.count / a.count as confidence,
        pairs.count * a.baskets / (a.count * b.count) as lift,
        pairs.count - a.count * b.count / a.baskets as excess
    from (select first, second, count from counted union all select second, first, count from counted) as pairs
    join {{ items }} as a on a.id = pairs.first
    join {{ items }} as b on b.id = pairs.second
    where b.is_offered and pairs.count * a.baskets > a.count * b.count
    qualify row_number() over (partition by a.id order by pairs.count - a.count * b.count / a.baskets desc, b.name) <= {{ limit }}
)

select
    {% for column in layout.options.by %}
    groups.by_{{ loop.index }} as {{ column | name }},
    {% endfor %}
    item, other_item, count, support, confidence, lift
from measured
{% if layout.groups %}
join {{ layout.groups }} as groups on groups.grp = measured.grp
{% endif %}
order by measured.grp, measured.item, measured.excess desc, measured.other_item
