-- One row per input row, with its nearest centre and the distance to it.
select source.*, found.cluster as {{ added.cluster }}, found.distance as {{ added.distance }}
from {{ table }} as source
positional join {{ found }} as found
