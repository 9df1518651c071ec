-- One row per row that has a value that cannot be cast.
select {{ row }} as position, _file, 'flaw' as cause, _flaw.name as name, _flaw.value as value
from {{ rows }}
where _flaw is not null
