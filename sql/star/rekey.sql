-- Points each fact row whose member's versions have changed at the version now in force.
{% from "star/macros.sql" import same, reaches, in_force %}
update {{ fact }} as fact
set {{ link.role_key | name }} = {{ link.surrogate | name("version") }}
from {{ moved }} as moved
join {{ reaches(link) if link.history else link.table }} as version on {{ same("moved", link.key, "version") }}
where {{ link.role_key | name("fact") }} = moved._row
    and {{ link.role_key | name("fact") }} <> {{ link.surrogate | name("version") }}
    {% if link.history %}
    and {{ in_force("version", time and time | name("fact")) }}
    {% endif %}
