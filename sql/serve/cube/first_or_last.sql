-- One row per value that is the first or the last of its series in its period: the input of a semi-additive measure.
select *
from {{ rows }}
where {{ value | name }} is not null and {{ time | name }} is not null
    {% for filter in filters %}
    and {{ filter.sql }}
    {% endfor %}
{% if partition is not none %}
qualify {{ time | name }} = {% if is_last %}max{% else %}min{% endif %}({{ time | name }}) over ({% if partition %}partition by {{ partition | names }}{% endif %})
{% endif %}
