-- One row per basket, with a number that stands for it.
select grp, basket, row_number() over (order by grp) as number
from (select distinct {% if not layout.groups %}1 as {% endif %}grp, basket from {{ lines }}) as baskets
