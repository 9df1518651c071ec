-- One row per rule with confidence >= {{ options.min_confidence }}. Itemsets are split by moving one item at a time to the consequent.
with recursive splits (itemset, count, antecedent, consequent) as (
    select id, count, items, cast([] as integer[]) from {{ itemsets }}
    union all
    select itemset, count, list_filter(antecedent, lambda other: other <> item), list_append(consequent, item)
    from splits, unnest(antecedent) as moved (item)
    where len(antecedent) > 1 and item > coalesce(consequent[-1], 0)
    {% if options.max_consequent %}
        and len(consequent) < {{ options.max_consequent }}
    {% endif %}
    {% if options.not_consequent %}
        and item not in ({{ baskets.ids(options.not_consequent) }})
    {% endif %}
)

select itemset, a.id as antecedent, c.id as consequent,
    splits.count, a.count as antecedent_count, c.count as consequent_count
from splits
join {{ itemsets }} as a on a.items = splits.antecedent
join {{ itemsets }} as c on c.items = splits.consequent
where {{ is_confident }}
