-- One row per value of a category that gets a feature of its own: the commonest, numbered from 0.
select
    cast({{ column }} as varchar) as level,
    row_number() over (order by count(*) desc, level) - 1 as code,
    count(*) over () as levels
from {{ rows }}
group by level
order by code
limit {{ most }}
