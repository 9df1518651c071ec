-- One row per surrogate key that a table holds but its dimension lacks or repeats.
select used.key
from (
    select distinct {{ link.role_key | name }} as key
    from {{ table }}
    {% if files is not none %}
    where _file in ({{ files or none }})
    {% endif %}
) as used
left join {{ link.table }} as member on {{ link.surrogate | name("member") }} = used.key
group by used.key
having count({{ link.surrogate | name("member") }}) <> 1
limit 1
