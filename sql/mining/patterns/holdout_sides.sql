-- One row per rule, with the items of each side and of both.
select
    rules.antecedent,
    rules.consequent,
    a.items as antecedent_items,
    c.items as consequent_items,
    list_sort(flatten([a.items, c.items])) as all_items
from {{ rules }} as rules
join {{ itemsets }} as a on a.id = rules.antecedent
join {{ itemsets }} as c on c.id = rules.consequent
