-- Gives an aggregate's old rows the attributes that their members have now.
{% from "star/macros.sql" import same %}
update {{ old }} as old
set {% for column, attribute in attributes.items() %}{{ column | name }} = {{ attribute | name("member") }}{% if not loop.last %}, {% endif %}{% endfor %}

from {{ link.table }} as member
where {{ same("old", key, "member", link.key) }} and {{ link.surrogate | name("member") }} <> 0
