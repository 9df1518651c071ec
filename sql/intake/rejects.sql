-- One row per rejected row, the earliest first.
select position, cause, name, value
from {{ excluded }}
where cause not in ('duplicate', 'total')
order by position
limit {{ limit }}
