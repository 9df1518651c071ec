-- One row per itemset that is left when the required items are taken out of one that was found.
select distinct list_filter(items, lambda each: each > {{ search.last_required_item }}) as items, 0 as count
from {{ itemsets }}
where item > {{ search.last_required_item }}
