-- One row per frequent pattern.
{% for level in levels %}
select codes, count from {{ level }}
{% if not loop.last %}
union all
{% endif %}
{% endfor %}
