{# The arguments scaled, or unscaled, as the model does it: a number for one column, a struct for several. #}
{% from "mining/scaling/expressions.sql" import scaled, unscaled %}
{% set convert = unscaled if inverse else scaled %}
{% macro converted(index) %}
{% if keys %}
(
    select {{ convert(arguments[index], "_center" | name, "_spread" | name, range_low, range_width) }}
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
        where stored.{{ labels.column_name }} = {{ columns[index] }}
    )
    where {% for column in by %}_key_{{ loop.index }} is not distinct from {{ column | name }}{% if not loop.last %} and {% endif %}{% endfor +%}
)
{% else %}
{{ convert(arguments[index], ungrouped[index][0], ungrouped[index][1], range_low, range_width) }}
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
