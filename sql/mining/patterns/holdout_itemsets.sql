-- One row per itemset to count in the baskets that were held out.
select row_number() over (order by items) as id, len(items) as size, items
from (
    select antecedent_items as items from {{ sides }}
    union
    select consequent_items from {{ sides }}
    union
    select all_items from {{ sides }}
) as itemsets
