-- Removes the inferred members that nothing refers to any more.
delete from {{ table }}
where is_inferred
{% for referrer, role in references %}
    and {{ surrogate | name }} not in (select distinct {{ (role ~ "_key") | name }} from {{ referrer }})
{% endfor %}
