-- One row per member and date, with one value for each attribute. NULLs never win.
{% if on_conflict == "most_frequent" %}
with counted as (
    select
        {% for column in attributes %}
        count(*) over (partition by {{ key | names }}, _at, {{ column | name }}) as {{ ("_times " ~ loop.index) | name }},
        {% endfor %}
        *
    from {{ observations }}
)

{% endif %}
select
    {{ key | names }},
    {% for column in attributes | names %}
    {% if on_conflict == "stop" %}
    min({{ column }}) as {{ column }},
    {% elif on_conflict == "latest" %}
    arg_max({{ column }}, _order) as {{ column }},
    {% else %}
    arg_max({{ column }}, ({{ ("_times " ~ loop.index) | name }}, _order)) as {{ column }},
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
from {% if on_conflict == "most_frequent" %}counted{% else %}{{ observations }}{% endif %} as seen
group by {{ key | names }}, _at
