-- One row per group, with each term taken over its own period and some before it.
select
    {{ keys | names }},
    {% for label, value in terms.items() %}
    {{ value }} as {{ label | name }}{% if not loop.last %},{% endif %}

    {% endfor %}
from (select *, {{ number }} as "period()" from {{ cells }} as own)
where "period()" is not null
window periods as (
    partition by {{ partition | names }}
    order by "period()"
    range {% if count %}{{ count - 1 }}{% else %}unbounded{% endif %} preceding
)
