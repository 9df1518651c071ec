-- One row: for each column, the fewest and the most values that it has in the lines of one order in one file.
with orders as (
    select {% for column in columns | names %}count({{ column }}) as {{ column }}, {% endfor %}

    from {{ rows }} as _input
    group by {{ order | name("_input") }}, _file
)

select {% for column in columns | names %}row(min({{ column }}), max({{ column }})), {% endfor %}

from orders
