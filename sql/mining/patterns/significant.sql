-- One row per rule whose positive association is significant among {{ tests }} tests.
with
{% with source = rules %}{% include "mining/patterns/tested.sql" %}{% endwith %},

ranked as (
    select
        *,
        rank() over (order by p_value) as first_place,
        count(*) over (order by p_value) as last_place
    from tested
    where phi > 0
),

adjusted as (
    select
        *,
        {% if options.correction == "holm" %}
        max(p_value * ({{ tests }} - first_place + 1)) over (order by p_value)
        {% elif options.correction == "fdr" %}
        min(p_value * {{ tests }} / last_place) over (order by p_value desc)
        {% elif options.correction == "bonferroni" %}
        p_value * {{ tests }}
        {% else %}
        p_value
        {% endif %}
        as p_adjusted
    from ranked
)

select {{ columns }}, grp, total, p_adjusted{% if options.value %}, value{% endif %}

from adjusted
where p_adjusted <= {{ options.significance }}
