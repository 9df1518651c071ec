-- One row per known customer: how lately, how often and how much they buy.
with bought as (
    select
        {{ customer }},
        {% if time %}
        date_diff('day', max({{ time }}), (select max({{ time }}) from {{ fact }})) as recency,
        {% endif %}
        {% if amount %}
        sum({{ amount }}) as spend,
        {% endif %}
        count({% if basket %}distinct {{ basket }}{% else %}*{% endif %}) as frequency
    from {{ fact }}
    -- Leaves out unknown customers and returns.
    where {% for condition in conditions %}{% if not loop.first %} and {% endif %}{{ condition }}{% endfor +%}
    group by {{ customer }}
)

-- On a log scale, a few very large customers do not take the segments for themselves.
select *, ln(1 + frequency) as log_frequency{% if amount %}, ln(1 + greatest(spend, 0)) as log_spend{% endif +%}
from bought
order by {{ customer }}
