-- One row per point of a matched series or stretch. The curves of one choice are drawn together.
{% macro curve(series, prefix) -%}
{% if stretches %}concat_ws(' from ', nullif({{ series }}, ''), {{ (prefix ~ "start_time") | name }}){% else %}{{ series }}{% endif %}
{%- endmacro %}
with matches as (
    select
        row_number() over () as place,
        {% if other %}
        {'series': {{ other }}, 'curve': {{ curve(other, "match_") }}
            {%- if stretches %}, 'first': match_start_time, 'last': match_end_time{% endif %}} as other,
        {% endif %}
        {'series': {{ own }}, 'curve': {{ curve(own, "") }}
            {%- if stretches %}, 'first': start_time, 'last': end_time{% endif %}} as own
    from {{ matches }}
    limit {{ most_matches }}
),

curves as (
    {% if other %}
    select own.curve as choice, own as shape, min(place) - 0.5 as place from matches group by own
    union all
    select own.curve, other, place from matches
    {% else %}
    select '' as choice, own as shape, place from matches
    {% endif %}
),

points as (
    select
        curves.place,
        curves.choice,
        curves.shape.curve as curve,
        history.time,
        history.value,
        row_number() over (partition by curves.place order by history.time) as step,
        count(*) over (partition by curves.place) as steps
    from curves
    join {{ history }} as history on history.series = curves.shape.series
    {% if stretches %}
    where history.time between curves.shape.first and curves.shape.last
    {% endif %}
)

select choice as series, curve, {% if stretches %}min(step){% else %}min(time){% endif %} as time, avg(value) as value, max(steps) as steps
from points
group by place, choice, curve, (step - 1) * {{ most_points }} // steps
order by place, min(step)
