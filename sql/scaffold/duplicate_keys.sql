-- One row: how many key values occur in rows that differ, or twice in one file.
select count(*)
from (
    select 1
    from {{ rows }}
    group by {{ key | names }}
    having count(*) > count(distinct _file) or min(hash({{ columns | names }})) <> max(hash({{ columns | names }}))
)
