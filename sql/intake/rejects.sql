-- One row per rejected row, the earliest first.
select _file, position, cause, name, value
from {{ aside }}
where cause not in ('repeat', 'total')
order by position
limit {{ limit }}
