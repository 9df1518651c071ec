-- One row per frequent itemset and item that would be frequent together by chance, but meet less often.
-- The counts are of the item's absence.
with cover as (
{{ cover }}
),

together as (
    select cover.id, contents.item, count(*) as count
    from cover
    join {{ baskets.contents }} as contents on contents.basket = cover.basket
    group by cover.id, contents.item
),

singles as (
    select sets.id, sets.item, sets.count, limits.grp, limits.total, limits.needed
    from {{ sets }} as sets
    join {{ baskets.limits }} as limits on limits.id = sets.item
    where sets.size = 1
),

expected as (
    select sets.id, sets.count, absent.id as absent, absent.item, absent.count as present, absent.total, absent.needed
    from {{ sets }} as sets
    join {{ baskets.items }} as own on own.id = sets.item
    join singles as absent on absent.grp = own.grp and sets.count * absent.count >= absent.needed * absent.total
    {% if options.substitutes %}
    join {{ baskets.items }} as other on other.id = absent.item and other.family = own.family
    {% endif %}
    {% if options.not_consequent %}
    where absent.item not in ({{ baskets.ids(options.not_consequent) }})
    {% endif %}
)

select
    expected.id as itemset,
    expected.id as antecedent,
    expected.absent as consequent,
    expected.count - coalesce(together.count, 0) as count,
    expected.count as antecedent_count,
    expected.total - expected.present as consequent_count
from expected
left join together on together.id = expected.id and together.item = expected.item
where coalesce(together.count, 0) * expected.total < expected.count * expected.present
and expected.count - coalesce(together.count, 0) >= expected.needed
