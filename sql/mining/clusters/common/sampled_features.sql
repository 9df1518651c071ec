-- One row per sampled hash, with the features that have this hash.
with distinct_features as (
    select distinct *
    from {{ features }}
    where hash in (select hash from {{ hashes }})
)

select distinct_features.*
from distinct_features
join {{ hashes }} using (hash)
order by distinct_features.hash
