-- One row per row that has a value that cannot be cast.
select {{ row }} as position, _file, 'flaw' as cause, _flaw[1] as name, _flaw[2] as value
from {{ rows }}
where _flaw is not null
