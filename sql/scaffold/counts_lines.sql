-- One row: whether a column counts 1, 2, 3… through the lines of every basket, and how many have several lines.
select bool_and(different = lines and highest = lines), count(*) filter (lines > 1)
from (
    select count(*) as lines, count(distinct {{ column | name }}) as different, max({{ column | name }}) as highest
    from {{ rows }} as _input
    group by {{ basket | name("_input") }}
)
