-- One row, with the sum of each column of numbers in a table that is still text.
{% import "intake/looks.sql" as looks with context %}
select
    {% for at in shape.columns("number") %}
    coalesce(fsum({{ looks.number(fields[at]) }}), 0),
    {% endfor %}
from (
{{ rows }}
)
