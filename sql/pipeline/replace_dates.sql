-- Replaces a table's rows of some dates. DuckDB pushes the range down to its scans, which skip the other row groups.
{% set is_changed %}
{% if dates %}
({{ column | name }} >= {{ dates | min }} and {{ column | name }} < {{ dates | max }} + 1 and cast({{ column | name }} as date) in ({{ dates }}))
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
