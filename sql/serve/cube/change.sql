-- One row per group, beside the same group in an earlier period.
{% from "star/macros.sql" import same %}
{% macro numbered(table) -%}
{% if period %}(select *, {{ period.number("own") }} as "period()" from {{ table }} as own){% else %}{{ table }}{% endif %}
{%- endmacro %}
select
    {% for measure, (prior, change, growth) in added.items() %}
    {% set now, before = measure | name("cell"), measure | name("earlier") %}
    {{ before }} as {{ prior | name }},
    {{ now }} - {{ before }} as {{ change | name }},
    ({{ now }} - {{ before }}) / nullif(abs({{ before }}), 0) as {{ growth | name }},
    {% endfor %}
    cell.*
from {{ numbered(rows) }} as cell
left join {{ numbered(earlier) }} as earlier
    on {{ same("cell", keys, "earlier") }}
    {% if period %}
    and earlier."period()" = cell."period()" - 1
    {% endif %}
    {% for condition in conditions %}
    and {{ condition }}
    {% endfor %}
