-- One row per rule and subset of its antecedent, and whether that subset predicts the consequent at least as well.
with undecided as (
    {% if previous %}
    select antecedent, consequent, count, antecedent_count, subset, item
    from {{ previous }} as previous
    anti join {{ previous }} as decided
        on decided.is_redundant and decided.antecedent = previous.antecedent and decided.consequent = previous.consequent
    {% else %}
    select antecedent, consequent, count, antecedent_count, antecedent as subset, 0 as item
    from {{ rules }}
    {% endif %}
),

generalizations as (
    select antecedent, consequent, undecided.count, antecedent_count, subsets.rest as subset, subsets.item
    from undecided
    join {{ subsets }} as subsets on subsets.itemset = undecided.subset and subsets.item > undecided.item
)

select
    specific.*,
    coalesce(general.count * specific.antecedent_count >= specific.count * general.antecedent_count, false) as is_redundant
from generalizations as specific
left join {{ rules }} as general on general.antecedent = specific.subset and general.consequent = specific.consequent
