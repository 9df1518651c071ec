-- One row per input row, numbered, with its columns renamed by position so that none can clash.
select
    row_number() over () as row_id,
    {{ label }} as label,
    {% for column in columns %}
    {{ column | name }} as {{ ("column_" ~ loop.index0) | name }}{% if not loop.last %},{% endif +%}
    {% endfor %}
from {{ source }}
