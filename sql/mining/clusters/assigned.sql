-- One row per input row, with its nearest centre and the distance to it.
{% from "mining/scaling/arithmetic.sql" import packed %}
select
    * exclude ({{ found }}),
    {{ found }}.cluster as {{ added.cluster }},
    {{ found }}.distance as {{ added.distance }}
from (
    select
        *,
        {% if udf %}
        {{ udf }}({{ packed(columns | names) }}) as {{ found }}
        {% else %}
        null::struct(cluster integer, distance double) as {{ found }}
        {% endif %}
    from {{ table }}
)
