-- One row per line of a sampled basket.
select *
from {{ baskets.lines }}
where hash(cast(basket as varchar) || {{ ":" ~ seed }}) % 1000000 < {{ share * 1000000 }}
