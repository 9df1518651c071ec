-- One row per load and day among some rows. A day that has aged already is summed over the columns that it was then.
select
    _file as file_id,
    cast({{ time }} as date) as day,
    count(*) as row_count,
    {% for name, columns in checksums.items() %}
    sum(coalesce(
        {% for first, last, then in earlier[name] %}
        case when cast({{ time }} as date) between {{ first }} and {{ last }} then hash({{ then | names }}) end,
        {% endfor %}
        hash({{ columns | names }})
    )) as {{ name | name }},
    [{{ columns }}] as {{ (name ~ "_columns") | name }},
    {% endfor %}
from {{ rows }}
where {{ condition }}
group by 1, 2
