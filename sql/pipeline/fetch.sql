-- One row per row of a source's query, as text. This runs in SQLite or in PostgreSQL.
select
    {% for column in columns | names %}
    {% if is_sqlite %}
    -- The driver types a column by its first values, so it must see no NULL. Doubles need all their digits.
    case
        when typeof({{ column }}) = 'real' and cast(cast({{ column }} as text) as real) <> {{ column }}
        then printf('%!.17g', {{ column }})
        else coalesce(cast({{ column }} as text), '')
    end as {{ column }},
    {% else %}
    cast({{ column }} as text) as {{ column }},
    {% endif %}
    {% endfor %}
    {% if edge %}case when {{ cursor }} < {{ edge }} then 'no' else 'yes' end{% else %}'yes'{% endif %} as {{ at_edge }}
from (
{{ query }}
) as fetched
{% if edge %}
where {{ cursor }} is null or {{ cursor }} <= {{ edge }}{% if since %} and {{ cursor }} >= {{ since }}{% endif %}
{% endif %}
