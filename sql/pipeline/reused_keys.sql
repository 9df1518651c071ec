-- At most one row: a key that has two values in a column, and each value with a file that has it.
{% set value = column | name("claim") %}
select
    [{% for part in key | names("claim") %}cast({{ part }} as varchar), {% endfor %}] as key,
    arg_min(row(cast({{ value }} as varchar), claim._file), {{ value }}),
    arg_max(row(cast({{ value }} as varchar), claim._file), {{ value }})
from ({{ rows }}) as claim
group by {{ key | names("claim") }}
having min({{ value }}) <> max({{ value }})
order by 1
limit 1
