{# The arguments scaled, or unscaled, as the model does it: a number for one column, a struct for several. #}
{% from "mining/scaling/arithmetic.sql" import scaled, unscaled %}
{% set convert = unscaled if inverse else scaled %}
{% macro converted(place) %}
{% if keys %}
(
    select {{ convert(arguments[place], "_center" | name, "_spread" | name, start, width) }}
    from (
        select
            {% for column in by %}
            stored.{{ column | name }} as _key_{{ loop.index }},
            {% endfor %}
            {% if zscore %}
            stored.{{ labels.mean }} as _center, stored.{{ labels.deviation }} as _spread
            {% else %}
            stored.{{ labels.low }} as _center, stored.{{ labels.high }} - stored.{{ labels.low }} as _spread
            {% endif %}
        from {{ parameters }} as stored
        where stored.{{ labels.column_name }} = {{ columns[place] }}
    )
    where true{% for column in by %} and _key_{{ loop.index }} is not distinct from {{ column | name }}{% endfor %}

)
{% else %}
{{ convert(arguments[place], overall[place][0], overall[place][1], start, width) }}
{% endif %}
{% endmacro %}
{% if columns | length == 1 %}
{{ converted(0) }}
{% else %}
{
    {% for column in columns %}
    {{ column }}: {{ converted(loop.index0) }},
    {% endfor %}
}
{% endif %}
