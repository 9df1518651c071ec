-- One row per rule, with its measures in the baskets that were held out.
with itemset_baskets as (
    {{ itemset_baskets }}
),

counts as (
    select itemsets.items, count(itemset_baskets.id) as count
    from {{ itemsets }} as itemsets
    left join itemset_baskets on itemset_baskets.id = itemsets.id
    group by itemsets.items
),

held_out as (
    select
        rules.*,
        a.count as holdout_antecedents,
        {% if is_negative %}
        a.count - together.count as holdout_count,
        (totals.baskets - c.count) / totals.baskets as holdout_expected
        {% else %}
        together.count as holdout_count,
        c.count / totals.baskets as holdout_expected
        {% endif %}
    from {{ rules }} as rules
    join {{ sides }} as sides on sides.antecedent = rules.antecedent and sides.consequent = rules.consequent
    join counts as a on a.items = sides.antecedent_items
    join counts as c on c.items = sides.consequent_items
    join counts as together on together.items = sides.all_items
    left join (
        values {% for row in totals %}({{ row }}){% if not loop.last %}, {% endif %}{% endfor %}
    ) as totals (grp, baskets) on totals.grp = rules.grp and totals.baskets > 0
)

select
    *,
    holdout_count / nullif(holdout_antecedents, 0) as holdout_confidence,
    holdout_count / nullif(holdout_antecedents * holdout_expected, 0) as holdout_lift
from held_out
