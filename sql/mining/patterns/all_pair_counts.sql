-- One row per pair of items that share enough baskets, short and long together.
with short_basket_counts as (
    {{ counts }}
),

candidates as (
    select parent, sibling, count
    from short_basket_counts
    {% if long_basket_pairs %}
    union all
    select parent, sibling, 0
    from {{ long_basket_pairs }} as long_basket_pairs
    anti join short_basket_counts using (parent, sibling)
    {% endif %}
),

totals as (
    select parent, sibling, count + coalesce(
        {{ shared_long_baskets | nested(8) }},
        0
    ) as count
    from candidates
    left join {{ long_bitmaps }} as a on a.item = candidates.parent
    left join {{ long_bitmaps }} as b on b.item = candidates.sibling
)

select *
from totals
where count >= {{ search.min_count }}
