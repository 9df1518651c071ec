-- One row per row that may be a total or a heading, and one per run of other rows, with the sums of its numbers.
{% import "intake/looks.sql" as looks with context %}
{% set numbers = shape.columns("number") %}
with numbers as (
    select
        *,
        {% for at in numbers %}
        {{ looks.number(fields[at]) }} as number_{{ at }},
        {% endfor %}
    from {{ stored }}
),

parsed as materialized (
    select
        *,
        {% for at in shape.subtotal_columns %}
        coalesce(trim({{ fields[at] }}), '') = {{ shape.subtotal_label }} or
        {% endfor %}
        {{ looks.has_total_word(fields) }} or (
            {% if shape.date_column is not none %}
            ({{ looks.lacks_date() }} or {{ looks.has_one_text() }}) and
            {% endif %}
            ({% for at in shape.filled %}{{ looks.is_gap(at) }} or {% endfor %}false)
        ) as stands_out
    from numbers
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

singles as (
    select _position as run, [{% for field in fields %}coalesce({{ field }}, ''), {% endfor %}] as cells
    from parsed
    join files using (_file)
    where stands_out or _position = first_row or _position >= last_row
        {%- if shape.date_column is none %} or row_count <= {{ max_undated_rows }}{% endif %}

),

-- Each of those is a group, and so are the rows between it and the next.
runs as (
    select
        _file,
        run,
        _position = run as is_single,
        min(_position) as first_position,
        max(_position) as last_position,
        [  -- in whole units, so that they are exact; the narrow type is much faster
            {% for at in numbers %}
            {% set units %}number_{{ at }} * {{ unit }}{% endset %}
            coalesce(sum(try_cast({{ units }} as bigint)), 0)
                + coalesce(sum(case when abs({{ units }}) between 2 ** 63 and 1e27 then ({{ units }})::hugeint end), 0),
            {% endfor %}
        ] as sums,
        [{% for at in numbers %}count(nullif(number_{{ at }}, 0)), {% endfor %}] as counts
    from parsed
    asof join (select run from singles) on _position >= run
    group by all
)

select _file, first_position, last_position, sums, counts, case when is_single then cells end
from runs
join singles using (run)
order by first_position
