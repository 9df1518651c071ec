-- Adds one row per natural key that is referred to but not yet in the dimension.
{% from "star/macros.sql" import same %}
insert into {{ link.table }} by name
select
    (select max({{ link.surrogate | name }}) from {{ link.table }})
        + row_number() over (order by {{ link.columns | names("referred") }}) as {{ link.surrogate | name }},
    {% for column in link.columns %}
    {{ column | name("referred") }} as {{ link.key[loop.index0] | name }},
    {% endfor %}
    {% for role in link.own_roles %}
    0 as {{ (role ~ "_key") | name }},
    {% endfor %}
    {% if link.history %}
    {{ beginning }} as valid_from,
    true as is_current,
    {% endif %}
    true as is_inferred
from (select distinct {{ link.columns | unique | names }} from {{ rows }}) as referred
anti join {{ link.table }} as member on {{ same("referred", link.columns, "member", link.key) }}
