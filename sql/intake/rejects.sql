-- One row per rejected row, the earliest first.
select _file, position, cause, name, value
from {{ excluded }}
where cause not in ('duplicate', 'total')
order by position
limit {{ limit }}
