-- One row per group, beside the same group one period earlier on the calendar.
{% from "star/macros.sql" import same %}
select
    {% for measure, (prior, change, growth) in added.items() %}
    {% set now, before = measure | name("cell"), measure | name("earlier") %}
    {{ before }} as {{ prior | name }},
    {{ now }} - {{ before }} as {{ change | name }},
    ({{ now }} - {{ before }}) / nullif(abs({{ before }}), 0) as {{ growth | name }},
    {% endfor %}
    cell.*
from {{ rows }} as cell
left join {{ earlier }} as earlier
    on {{ period.number("earlier") }} = {{ period.number("cell") }} - 1
    and {{ same("cell", keys, "earlier") }}
