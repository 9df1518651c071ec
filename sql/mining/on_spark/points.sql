-- One row per row that can be clustered, with its scaled features as a list.
select [
    {% for column in columns %}
    ({{ column | name }}::double - {{ centers[loop.index0] }}) / {{ spreads[loop.index0] }},
    {% endfor %}
] as point
from {{ table }}
