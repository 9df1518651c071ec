-- One row per frequent itemset and item that would be frequent together by chance, but occur together less often.
-- The counts are of the item's absence.
with itemset_baskets as (
    {{ itemset_baskets }}
),

observed as (
    select itemset_baskets.id, basket_items.item, count(*) as count
    from itemset_baskets
    join {{ baskets.basket_items }} as basket_items on basket_items.basket = itemset_baskets.basket
    group by itemset_baskets.id, basket_items.item
),

frequent_items as (
    select itemsets.id, itemsets.item, itemsets.count, thresholds.grp, thresholds.baskets, thresholds.min_count
    from {{ itemsets }} as itemsets
    join {{ search.thresholds }} as thresholds on thresholds.id = itemsets.item
    where itemsets.size = 1
),

candidates as (
    select
        itemsets.id as antecedent,
        itemsets.count as antecedent_count,
        absent.id as consequent,
        absent.item,
        absent.count as item_count,
        absent.baskets,
        absent.min_count
    from {{ itemsets }} as itemsets
    join {{ baskets.items }} as last_item on last_item.id = itemsets.item
    join frequent_items as absent
        on absent.grp = last_item.grp and itemsets.count * absent.count >= absent.min_count * absent.baskets
    {% if options.substitutes %}
    join {{ baskets.items }} as substitute on substitute.id = absent.item and substitute.family = last_item.family
    {% endif %}
    {% if options.not_consequent %}
    where absent.item not in ({{ baskets.ids(options.not_consequent) }})
    {% endif %}
)

select
    antecedent as itemset,
    antecedent,
    consequent,
    antecedent_count - coalesce(observed.count, 0) as count,
    antecedent_count,
    baskets - item_count as consequent_count
from candidates
left join observed on observed.id = candidates.antecedent and observed.item = candidates.item
where coalesce(observed.count, 0) * baskets < antecedent_count * item_count
    and antecedent_count - coalesce(observed.count, 0) >= min_count
