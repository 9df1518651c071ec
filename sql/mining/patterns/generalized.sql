-- One row per rule and part of its antecedent, and whether that part predicts the consequent as well.
with open as (
    {% if earlier %}
    select antecedent, consequent, count, antecedent_count, part, item
    from {{ earlier }} as earlier
    anti join {{ earlier }} as settled
        on settled.is_redundant and settled.antecedent = earlier.antecedent and settled.consequent = earlier.consequent
    {% else %}
    select antecedent, consequent, count, antecedent_count, antecedent as part, 0 as item
    from {{ rules }}
    {% endif %}
),

parts as (
    select open.antecedent, open.consequent, open.count, open.antecedent_count, subsets.rest as part, subsets.item
    from open
    join {{ subsets }} as subsets on subsets.itemset = open.part and subsets.item > open.item
)

select
    parts.*,
    coalesce(general.count * parts.antecedent_count >= parts.count * general.antecedent_count, false) as is_redundant
from parts
left join {{ rules }} as general on general.antecedent = parts.part and general.consequent = parts.consequent
