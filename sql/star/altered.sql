-- One row: for each column, whether some row of a dimension has another value there now, or is gone.
select
    {% for column in columns %}
    bool_or({{ column | name("before") }} is distinct from {{ column | name("after") }}){% if not loop.last %},{% endif %}

    {% endfor %}
from {{ before }} as before
left join {{ after }} as after on {{ surrogate | name("before") }} = {{ surrogate | name("after") }}
