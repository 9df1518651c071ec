-- One row per candidate all of whose shorter patterns are frequent.
with hopeless as (
    select dropped.prefix, dropped.suffix
    from {{ shorter }} as dropped
    anti join {{ level }} as level on dropped.shorter = level.codes
)

select row_number() over () as id, *
from {{ overlaps }}
anti join hopeless using (prefix, suffix)
