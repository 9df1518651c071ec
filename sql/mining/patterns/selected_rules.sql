-- One row per rule that meets the options, with the number of baskets that were mined.
{% set where = where_clause() %}
select rules.*, itemsets.grp, itemsets.baskets{% if options.value %}, itemsets.value{% endif %}
from {{ rules }} as rules
join {{ selected_itemsets }} as itemsets on itemsets.id = rules.itemset
{% if redundant %}
anti join {{ redundant }} as redundant
    on redundant.is_redundant and redundant.antecedent = rules.antecedent and redundant.consequent = rules.consequent
{% endif %}
{% if has_min_lift %}
-- lift >= {{ options.min_lift }}, without rounding
{{ where() }} {{ has_min_lift }}
{% endif %}
{% if options.max_antecedent %}
{{ where() }} rules.antecedent in (select id from {{ itemsets }} where size <= {{ options.max_antecedent }})
{% endif %}
{% if options.antecedent %}
{{ where() }} rules.antecedent in ({{ baskets.itemsets_with(itemsets, options.antecedent) }})
{% endif %}
{% if options.not_antecedent %}
{{ where() }} rules.antecedent not in ({{ baskets.itemsets_with(itemsets, options.not_antecedent) }})
{% endif %}
{% if options.consequent %}
{{ where() }} rules.consequent in ({{ baskets.itemsets_with(itemsets, options.consequent) }})
{% endif %}
