-- One row: the pairs of siblings in a level, and the most perfect extensions (children with their parent's count) of any itemset.
with by_parent as (
    select count(*) as children, count(case when level.count = parents.count then 1 end) as perfect
    from {{ level }} as level
    join {{ parents }} as parents on parents.id = level.parent
    group by level.parent
)

select coalesce(sum(children * (children - 1) / 2), 0), coalesce(max(perfect), 0)
from by_parent
