-- One row per value of the key that is repeated, or holds a NULL where that is barred.
select {{ key | names }}, count(*) as _row
from {{ rows }}
group by {{ key | names }}
having count(*) > 1{% for column in not_null %} or {{ column | name }} is null{% endfor %}

order by all
