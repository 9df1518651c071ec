-- One row per confident rule with one more item on the right. Items move there in rising order.
with moved as (
    {% if shorter %}
    select
        shorter.itemset,
        subsets.rest as antecedent,
        shorter.consequent as earlier,
        subsets.item,
        shorter.count,
        subsets.rest_count as antecedent_count
    from {{ shorter }} as shorter
    join {{ subsets }} as subsets on subsets.itemset = shorter.antecedent and subsets.item > shorter.item
    {% else %}
    select itemset, rest as antecedent, 0 as earlier, item, count, rest_count as antecedent_count
    from {{ subsets }}
    {% endif %}
),

confident as (
    select *
    from moved
    where {{ confident }}
    {% if barred %}
    and item not in ({{ baskets.ids(barred) }})
    {% endif %}
)

select
    confident.itemset,
    confident.antecedent,
    sets.id as consequent,
    confident.item,
    confident.count,
    confident.antecedent_count,
    sets.count as consequent_count
from confident
join {{ sets }} as sets on sets.parent = confident.earlier and sets.item = confident.item
limit {{ room }}
