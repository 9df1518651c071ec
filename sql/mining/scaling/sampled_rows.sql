-- One row per sampled row.
select item.*
from {{ slots }} as slots
where slots.slot > 0
order by slots.stratum, slots.slot
