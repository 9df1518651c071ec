-- One row: for each column, whether the first line of every order has a value in it, and whether any other line has.
with lines as (
    select *, rowid = min(rowid) over (partition by {{ order | name }}, _file) as _row_is_first
    from {{ rows }}
)

select
    {% for column in columns | names %}
    row(
        bool_and({{ column }} is not null or not _row_is_first),
        bool_or({{ column }} is not null and not _row_is_first)
    ),
    {% endfor %}
from lines
