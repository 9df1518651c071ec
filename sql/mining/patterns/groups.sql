-- One row per group that is mined on its own.
select
    {% for column in by %}
    {{ column | name }} as by_{{ loop.index }},
    {% endfor %}
    row_number() over (order by {{ by | names }}) as grp
from (select distinct {{ by | names }} from {{ rows }}) as groups
