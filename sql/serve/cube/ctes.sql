{# Steps as CTEs, and the query that reads them. #}
{% for name, step in steps.items() %}
{% if loop.first %}with {% endif %}{{ name | name }} as (
{{ step }}
){% if not loop.last %},{% endif %}


{% endfor %}
{{ query }}
