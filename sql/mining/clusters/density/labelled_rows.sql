-- One row per input row, with its cluster and its role. Role 0 marks a row that cannot be clustered.
select
    source.*,
    case when assignments.role > 0 then assignments.cluster end as {{ added.cluster }},
    ['noise', 'border', 'core'][assignments.role] as {{ added.role }}
from {{ table }} as source
positional join {{ assignments }} as assignments
