-- One row per consequent: how many events hold it.
select pattern, count(*) as events
from {{ occurrences }}
where pattern in (select id from {{ level }} where is_consequent)
group by pattern
