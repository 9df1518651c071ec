-- One row per input row, with its nearest centre and the distance to it.
select source.*, assignments.cluster as {{ added.cluster }}, assignments.distance as {{ added.distance }}
from {{ table }} as source
positional join {{ assignments }} as assignments
