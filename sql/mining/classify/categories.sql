-- One row per category that may get a one-hot feature, the most frequent first.
select
    cast({{ column }} as varchar) as category,
    count(*) as rows,
    count(*) over () as categories
from {{ rows }}
where label is not null
group by category
order by rows desc, category
limit {{ limit }}
