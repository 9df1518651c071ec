-- One row per rejected row, the earliest first.
select position, cause, name, value
from {{ excluded }}
where cause <> 'duplicate'
order by position
limit {{ limit }}
