-- One row per frequent pattern of one item.
select pattern as id, cast([2 * pattern] as integer[]) as codes, count(distinct sequence) as count
from {{ item_occurrences }}
group by pattern
