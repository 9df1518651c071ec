-- One row per computed row, with series numbers turned back into keys, and steps into times.
select
    {% for output, expression in columns.items() %}
    {{ expression }} as {{ output | name }}{% if not loop.last %},{% endif +%}
    {% endfor %}
from {{ rows }} as computed
{% for role in roles %}
join {{ extents }} as {{ role | name }} on computed.{{ role | name }} = {{ role | name }}.series
{% endfor %}
{% if condition %}
where {{ condition }}
{% endif %}
order by computed.ordinal
