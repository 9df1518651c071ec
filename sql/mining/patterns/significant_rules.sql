-- One row per rule whose positive association is significant among {{ tests }} tests.
with {% with source = rules %}{% include "mining/patterns/chi_squared.sql" %}{% endwith %},

ranked as (
    select
        *,
        rank() over (order by p_value) as min_rank,
        count(*) over (order by p_value) as max_rank
    from tested
    where phi > 0
),

adjusted as (
    select
        *,
        {% if options.correction == "holm" %}
        max(p_value * ({{ tests }} - min_rank + 1)) over (order by p_value)
        {% elif options.correction == "fdr" %}
        min(p_value * {{ tests }} / max_rank) over (order by p_value desc)
        {% elif options.correction == "bonferroni" %}
        p_value * {{ tests }}
        {% else %}
        p_value
        {% endif %}
        as p_adjusted
    from ranked
)

select {{ columns }}, grp, baskets, p_adjusted{% if options.value %}, value{% endif %}
from adjusted
where p_adjusted <= {{ options.significance }}
