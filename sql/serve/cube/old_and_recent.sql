-- One row per group of an aggregate's old periods, and per group of the recent detail.
select {{ (columns + terms | list) | names }}
from {{ table }}
where {{ is_wanted }}
union all by name
select {% if columns %}{{ columns | names }}, {% endif %}{% for name, value in terms.items() %}{{ value }} as {{ name | name }}, {% endfor %}

from (
{{ detail }}
)
{% for filter in filters %}
{% if loop.first %}where{% else %}    and{% endif %} {{ filter.sql }}
{% endfor %}
{% if columns %}
group by {{ columns | names }}
{% endif %}
