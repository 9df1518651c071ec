-- One row per chosen row of a reshaped table: its place in the scan, and the place in the file of the row it came from.
select row_number() over (order by rowid) - 1 as ordinal, _position
from {{ stored }}
where _file = {{ file_id }}
qualify ordinal in ({{ ordinals }})
