-- At most one row: a key that several files of a source hold, if each file holds each of its keys just once.
with keys as (
    select concat_ws(', ', {{ key | names }}) as shown, count(*) as times, count(distinct _file) as files,
        min(_file) as first_file, max(_file) as last_file
    from {{ table }}
    where {% for column in key | names %}{% if not loop.first %} and {% endif %}{{ column }} is not null{% endfor %}

    group by {{ key | names }}
    having times > 1
)

select shown, first_file, last_file
from keys
where not exists (from keys where times > files)
order by all
limit 1
