-- One row per item of a basket or a sequence, numbered consecutively across the groups of files.
{% if queries | length == 1 %}
select * exclude (_file)
from (
{{ queries[0] }}
) as items({{ names | names }})
{% else %}
select dense_rank() over (order by part, line) as {{ names[0] | name }}, {{ names[1:] | names }}
from (
    {% for query in queries %}
    select {{ loop.index }}, * from (
{{ query }}
    ){% if not loop.last %} union all{% endif %}

    {% endfor %}
) as items(part, line, {{ names[1:] | names }})
order by all
{% endif %}
