-- One row per load that has superseded rows which no live row equals. Repeats within a load count.
with counted as (
    select _file, hash({{ columns | names }}) as checksum, count(*) as times from ({{ superseded }}) group by all
),

live as (
    select hash({{ columns | names }}) as checksum, count(*) as times from ({{ live }}) group by all
)

select distinct _file
from counted
left join live using (checksum)
where counted.times > coalesce(live.times, 0)
