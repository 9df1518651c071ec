-- One row per item and value of an attribute that is on its lines.
{% for owner, value in pairs %}
{% if not loop.first %}
union
{% endif %}
select distinct cast({{ owner.key }} as varchar) as owner, cast({{ value.key }} as varchar) as value from {{ rows }} as line
{% endfor %}
