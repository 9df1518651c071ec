-- One row per candidate all of whose subpatterns are frequent.
with has_infrequent_subpattern as (
    select subpatterns.prefix, subpatterns.suffix
    from {{ subpatterns }} as subpatterns
    anti join {{ level }} as level on subpatterns.subpattern = level.codes
)

select row_number() over () as id, *
from {{ generated }}
anti join has_infrequent_subpattern using (prefix, suffix)
