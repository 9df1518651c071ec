-- One row per input row, with its cluster and its role. Role 0 marks a row that cannot be clustered.
select
    source.*,
    case when found.role > 0 then found.cluster end as {{ added.cluster }},
    ['noise', 'border', 'core'][found.role] as {{ added.role }}
from {{ table }} as source
positional join {{ found }} as found
