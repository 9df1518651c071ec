-- One row per value of a category that gets a feature of its own: the commonest first.
select
    cast({{ column }} as varchar) as level,
    count(*) as rows,
    count(*) over () as levels
from {{ rows }}
group by level
order by rows desc, level
limit {{ most }}
