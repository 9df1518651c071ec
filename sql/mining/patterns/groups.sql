-- One row per group that is mined on its own.
select
    row_number() over (order by {{ by | names }}) as grp
{% for column in by %}
    , {{ column | name }} as by_{{ loop.index }}
{% endfor %}
from (select distinct {{ by | names }} from {{ rows }}) as groups
