-- One row per group, with each term taken over its own period and some before it.
-- A group that has no rows in a period that is shown can still have such a total.
{% from "star/macros.sql" import same %}
with _filled as (
    from {{ cells }}
    {% if others %}
    union all by name
    select periods.*, {{ others | names("groups") }}
    from (
        select distinct {{ times | names }}
        from {{ cells }} as cell
        semi join {{ shown }} as shown on {{ same("cell", period, "shown") }}
    ) as periods
    join (select distinct "grouping()", {{ others | names }} from {{ cells }}) as groups using ("grouping()")
    {% endif %}
)

select distinct
    {{ keys | names }},
    {% for label, value in terms.items() %}
    {{ value }} as {{ label | name }}{% if not loop.last %},{% endif %}

    {% endfor %}
from (select *, {{ number }} as "period()" from _filled as own)
where "period()" is not null
window periods as (
    partition by {{ partition | names }}
    order by "period()"
    range {% if count %}{{ count - 1 }}{% else %}unbounded{% endif %} preceding
)
qualify {% for value in terms.values() %}{% if not loop.first %} or {% endif %}{{ value }} is not null{% endfor %}

