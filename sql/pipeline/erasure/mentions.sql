-- One row: for each of some columns, how many of its values match a pattern.
select
    {% for column in columns %}
    count(*) filter (regexp_matches(cast({{ column | name }} as varchar), {{ pattern }})),
    {% endfor %}
from {{ table }}
