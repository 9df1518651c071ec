-- One row per row that has a value that cannot be cast.
select
    {{ row_id }} as position,
    _file,
    'invalid' as cause,
    left(_flaw, instr(_flaw, chr(0)) - 1) as name,
    substr(_flaw, instr(_flaw, chr(0)) + 1) as value
from {{ rows }}
where _flaw is not null
