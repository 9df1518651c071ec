-- One row per itemset that is closed, or maximal.
select itemsets.*
from {{ itemsets }} as itemsets
anti join {{ subsets }} as subsets
    on subsets.rest = itemsets.id{% if options.kind == "closed" %} and subsets.count = itemsets.count{% endif %}
