-- Replaces a table's rows of some dates. DuckDB pushes the range down to its scans, which skip the other row groups.
{% set is_changed %}
{% if dates %}
(
    {{ column | name }} >= date '1970-01-01' + {{ dates | min }}
    and {{ column | name }} < date '1970-01-01' + {{ (dates | max) + 1 }}
    and cast({{ column | name }} as date) - date '1970-01-01' in ({{ dates }})
)
{% else %}
false
{% endif %}
{% if with_null %}
or isfinite({{ column | name }}) is not true
{% endif %}
{% endset %}
delete from {{ table }} where {{ is_changed }};

insert into {{ table }}
from (
{{ query }}
)
where {{ is_changed }}
