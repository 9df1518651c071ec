-- At most one row: a key that several files of a source hold, if no file has two different rows for one key.
with keys as (
    select
        concat_ws(', ', {{ key | names or "" }}) as shown,
        count(distinct hash(_file, {{ columns | names }})) as distinct_rows,
        count(distinct _file) as files,
        min(_file) as first_file,
        max(_file) as last_file
    from {{ table }}
    {% if key %}
    where {% for column in key | names %}{% if not loop.first %} and {% endif %}{{ column }} is not null{% endfor %}

    group by {{ key | names }}
    {% endif %}
)

select shown, first_file, last_file
from keys
where files > 1 and not exists (from keys where distinct_rows > files)
order by all
limit 1
