-- One row per confident rule with one more item in its consequent. Items move there in ascending order.
with moved as (
    {% if previous %}
    select
        previous.itemset,
        subsets.rest as antecedent,
        previous.consequent as consequent_parent,
        subsets.item,
        previous.count,
        subsets.rest_count as antecedent_count
    from {{ previous }} as previous
    join {{ subsets }} as subsets on subsets.itemset = previous.antecedent and subsets.item > previous.item
    {% else %}
    select itemset, rest as antecedent, 0 as consequent_parent, item, count, rest_count as antecedent_count
    from {{ subsets }}
    {% endif %}
),

confident as (
    select *
    from moved
    where {{ is_confident }}
    {% if options.not_consequent %}
        and item not in ({{ baskets.ids(options.not_consequent) }})
    {% endif %}
)

select
    confident.itemset,
    confident.antecedent,
    itemsets.id as consequent,
    confident.item,
    confident.count,
    confident.antecedent_count,
    itemsets.count as consequent_count
from confident
join {{ itemsets }} as itemsets on itemsets.parent = confident.consequent_parent and itemsets.item = confident.item
limit {{ max_rows }}
