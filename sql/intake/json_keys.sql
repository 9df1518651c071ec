-- One row per key that any object of a JSON Lines file has, those that come early in their objects first.
-- A line that is no object gives NULL.
with objects as (
    select distinct case when prefix(json, '{') then json_keys(json) else [null] end as keys
    from read_ndjson_objects({{ path }}, compression = {{ "gzip" if gzipped else "uncompressed" }}, hive_partitioning = false)
)

select key
from (select unnest(keys) as key, generate_subscripts(keys, 1) as position from objects)
group by key
order by max(position), key
