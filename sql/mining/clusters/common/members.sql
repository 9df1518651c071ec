-- One row per row that has a cluster, with its features.
select
    source.{{ added.cluster }} as cluster,
    {% for value in values %}
    {{ value }} as {{ labels[loop.index0] }},
    {% endfor %}
    {% if "distance" in added %}
    source.{{ added.distance }} as distance,
    {% endif %}
from {{ rows }} as source
where source.{{ added.cluster }} is not null
