-- One row per input row, with its nearest centre and the distance to it.
select
    * exclude ({{ found }}),
    {{ found }}.cluster as {{ added.cluster }},
    {{ found }}.distance as {{ added.distance }}
from (
    select
        *,
        {% if udf %}
        {{ udf }}(array_value({% for column in columns %}{{ column | name }}::double, {% endfor %})) as {{ found }}
        {% else %}
        null::struct(cluster integer, distance double) as {{ found }}
        {% endif %}
    from {{ table }}
)
