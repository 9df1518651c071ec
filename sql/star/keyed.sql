-- One row per input row, with the surrogate key of each dimension it refers to.
{% from "star/macros.sql" import same, reaches, in_force %}
select
    {% for link in links %}
    {% if link.is_date %}
    {% set day = link.columns[0] | name("_input") %}
    cast(coalesce(year({{ day }}) * 10000 + month({{ day }}) * 100 + day({{ day }}), 0) as integer) as {{ link.role_key | name }},
    {% else %}
    {{ link.surrogate | name(link.role) }} as {{ link.role_key | name }},
    {% endif %}
    {% endfor %}
    {{ kept | names("_input") }}
from {{ rows }} as _input
{% for link in links if not link.is_date %}
left join {% if link.history %}{{ reaches(link) }}{% else %}{{ link.table }}{% endif %} as {{ link.role | name }}
    on {{ same("_input", link.columns, link.role, link.key) }}
    {% if link.history %}
    and {{ in_force(link.role, time and time | name("_input")) }}
    {% endif %}
{% endfor %}
