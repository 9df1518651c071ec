-- One row per row of the cube.
select
    {% for column in columns %}
    {{ column | name }},
    {% endfor %}
    {% for name, value in values.items() %}
    {{ value }}{% if value != name | name %} as {{ name | name }}{% endif %}{% if not loop.last %},{% endif %}

    {% endfor %}
from {{ rows }} as cell
{% if shown %}
where "grouping()" in ({{ shown }})
{% endif %}
{% if group_by %}
group by {{ group_by }}
{% endif %}
{% if order %}
order by {{ order }}
{% endif %}
