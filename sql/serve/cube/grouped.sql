-- One row per group of each grouping set, from one fact or one of its aggregates.
{% set always, sometimes = grouping %}
select
    {% for name, own in columns.items() %}
    {{ own | name }}{% if own != name %} as {{ name | name }}{% endif %},
    {% endfor %}
    {% for label, value in terms.items() %}
    {{ value }} as {{ label | name }},
    {% endfor %}
    {{ always }}{% for column, bit in sometimes.items() %} + {{ bit }} * grouping({{ column | name }}){% endfor %} as "grouping()"
from {{ rows }}
{% for filter in filters %}
{% if loop.first %}where{% else %}    and{% endif %} {{ filter.sql }}
{% endfor %}
{% if sets | length > 1 %}
group by grouping sets (
    {% for set in sets %}
    ({{ set | names }}){% if not loop.last %},{% endif %}

    {% endfor %}
)
{% elif sets[0] %}
group by {{ sets[0] | names }}
{% endif %}
