-- One row per group that is among the top rows, and per subtotal, which covers the other rows too.
{% from "star/macros.sql" import same %}
with ranked as (
    select
        *,
        row_number() over (
            {% if within %}
            partition by {{ within | names }}
            {% endif %}
            order by {{ measure | name }} desc nulls last{% for column in columns %}, {{ column | name }}{% endfor %}

        ) as "rank()"
    from {{ rows }}
    where "grouping()" = {{ whole_rows }}
)

select cell.*, ranked."rank()"
from {{ rows }} as cell
left join ranked
    on cell."grouping()" | {{ whole_rows }} = ranked."grouping()"
    {% if columns %}
    and {{ same("cell", columns, "ranked") }}
    {% endif %}
where ranked."rank()" <= {{ top }} or cell."grouping()" > {{ whole_rows }}
