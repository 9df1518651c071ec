-- One row per value of the grain: rows added up, or those of the latest file, repeats collapsed.
{% if aggregates is not none %}
select
    {{ grain | names }},
    {% for column, function in aggregates.items() %}
    {{ function }}({{ column | name }}) as {{ column | name }},
    {% endfor %}
    count(*) as row_count,
    max(_file) as _file
from {{ rows }}
group by {{ grain | names }}
{% else %}
select distinct {{ columns | names("_input") }}, _input._file
from {{ rows }} as _input
left join {{ ranks }} as file on file._file = _input._file
qualify file._rank is not distinct from max(file._rank) over (partition by {{ grain | names("_input") }})
{% endif %}
order by {{ order | names }}
