-- One row per member and date, with one value for each attribute: the only one, or the latest. NULLs never win.
select
    {{ key | names }},
    {% for column in attributes | names %}
    {% if on_conflict == "stop" %}
    min({{ column }}) as {{ column }},
    {% else %}
    arg_max({{ column }}, _order) as {{ column }},
    {% endif %}
    {% endfor %}
    {% if on_conflict == "stop" and attributes %}
    case
        {% for column in attributes %}
        when min({{ column | name("seen") }}) <> max({{ column | name("seen") }}) then {{ column }}
        {% endfor %}
    end as _conflict,
    {% else %}
    null as _conflict,
    {% endif %}
    _at
from {{ observations }} as seen
group by {{ key | names }}, _at
