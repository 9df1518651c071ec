-- One row per itemset that is a side of a rule.
select id, items
from {{ sets }}
where id in (select antecedent from {{ rules }} union all select consequent from {{ rules }})
