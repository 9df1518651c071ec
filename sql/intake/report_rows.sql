-- One row per row that may be a total or a heading, and one per run of other rows, with the sums of its numbers.
{% import "intake/looks.sql" as looks with context %}
{% set numbers = shape.columns("number") %}
with parsed as (
    select
        *,
        {% for at in numbers %}
        {{ looks.number(fields[at]) }} as number_{{ at }},
        {% endfor %}
        {{ looks.has_total_word(fields) }} or (
            {% if shape.date_column is not none %}
            ({{ looks.lacks_date() }} or {{ looks.has_one_text() }}) and
            {% endif %}
            ({% for at in shape.filled %}{{ looks.is_gap(at) }} or {% endfor %}false)
        ) as stands_out
    from {{ stored }}
),

files as (
    select
        _file,
        count(*) as row_count,
        min(_position) as first_row,
        max(_position) filter (where {% for at in numbers %}number_{{ at }} <> 0 or {% endfor %}false) as last_row
    from parsed
    group by _file
),

marked as (
    select
        parsed.*,
        coalesce(stands_out or _position = first_row or _position >= last_row
            {%- if shape.date_column is none %} or row_count <= {{ max_undated_rows }}{% endif %}, false) as is_single,
        count(*) filter (where is_single) over (order by _position rows unbounded preceding) as run
    from parsed
    join files using (_file)
)

select
    _file,
    min(_position) as first_position,
    max(_position),
    [{% for at in numbers %}coalesce(sum(number_{{ at }}), 0), {% endfor %}],
    [{% for at in numbers %}count(nullif(number_{{ at }}, 0)), {% endfor %}],
    any_value(case when is_single then [{% for field in fields %}coalesce({{ field }}, ''), {% endfor %}] end)
from marked
group by _file, run, is_single
order by first_position
