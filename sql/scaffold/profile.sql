-- One row, with a struct for each column: how many values it has, how many distinct, the least and the greatest.
select
    {% for label, column in columns.items() %}
    {% set value = label | name %}
    row(
        count({{ value }}),
        {% if exact %}count(distinct {{ value }}){% else %}approx_count_distinct({{ value }}){% endif %},
        {% if column.is_dated %}
        cast(min({{ value }}) as varchar), cast(max({{ value }}) as varchar)
        {% else %}
        min({{ value }}), max({{ value }})
        {% endif %}
    ),
    {% endfor %}
from {{ rows }}
